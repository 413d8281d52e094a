"""The phrases of a text that could stand as a title: "exchange rate", "changing a PIN".

Word classes come from the dictionary, and a word's neighbours decide between its classes. That is
wrong now and then, so a title is taken from phrases that several texts agree on.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from distill.text.english import lexicon
from distill.text.english.concepts import WORD, concept_of, is_unspaced
from distill.text.english.grammar import (
    AUXILIARIES,
    inflect,
    is_adverb,
    is_base_verb,
    is_plural,
    lemmas,
)
from distill.text.english.phrases import NEGATION, PARTICLES, is_telling

MAX_NOUN_WORDS = 3
MAX_NAME_WORDS = 4

_BREAK = re.compile(r"[^\w\s'’./-]|[./](?!\w)|\s[-'’]|\n")
_ARTICLES = lexicon.word_set("a an the")
_OWNERS = lexicon.word_set("my our your his her their its this these those")
_DETERMINERS = _ARTICLES | _OWNERS | lexicon.word_set("some any each every no another")
_OF_VERBS = lexicon.word_set("to with in at by")
_JOINING = _OF_VERBS | lexicon.word_set("of for from on")
_PREPOSITIONS = _JOINING | lexicon.word_set("about into over without between during after before")
_SUBJECTS = lexicon.word_set("i we you they he she it who i'll we'll you'll i'd we'd let's please")
_OBJECTS = lexicon.word_set("me us it them him you")
_BE_OR_HAVE = lexicon.word_set("""
    am is are was were be been being has have had isn't aren't wasn't weren't hasn't haven't hadn't
    i'm i've we're we've you're you've it's that's they're get got
""")
_MODALS = AUXILIARIES - _BE_OR_HAVE
_PLAIN_VERBS = lexicon.word_set("get make")
"""They tell nothing alone, and yet make a title with their object."""


@dataclass(slots=True)
class _Word:
    text: str
    """A verb has its particle with it: "top up"."""
    is_verb: bool = False
    is_nominal: bool = False

    @property
    def plain(self) -> str:
        return lexicon.plain(self.text)

    @property
    def first(self) -> str:
        return self.plain.partition(" ")[0]

    @property
    def is_participle(self) -> bool:
        return "VERB" in lemmas(self.first) and not (
            is_base_verb(self.first) or self.first.endswith("s")
        )


_NOTHING = _Word("")


@lru_cache(maxsize=20_000)
def title_phrases(text: str) -> tuple[str, ...]:
    """Things, two things that a preposition joins, what is done to one, and what state it is in."""
    found: list[str] = []
    for clause in _BREAK.split(text):
        words = _tagged(clause)
        things = list(_things(words))
        for (start, end), following in zip(things, [*things[1:], None], strict=False):
            found += _endings(words[start:end])
            if end - start > MAX_NOUN_WORDS:
                continue
            thing, left, right = _said(words[start:end]), words[:start], words[end:]
            if not (right and (right[0].is_verb or right[0].plain in AUXILIARIES)):
                found += _doing(left, thing)  # or else it is the subject of a further clause
            if not _is_object(left):
                found += _state(thing, right)
            is_common = thing.islower() and not (left and _is_number(left[-1]))
            if following and is_common:
                other = words[slice(*following)]
                if len(other) + end - start <= MAX_NAME_WORDS:
                    found += _joined(thing, words[end : following[0]], _said(other), left)
    return tuple(dict.fromkeys(found))


def _tagged(clause: str) -> list[_Word]:
    said = WORD.findall(clause)
    is_heading = all(not each.islower() or lexicon.is_small_word(each) for each in said)
    words: list[_Word] = []
    opens_with_name = (
        len(said) > 1 and said[1].istitle() and lexicon.plain(said[1]) not in _SUBJECTS
    )
    if said and said[0].istitle() and lexicon.is_ordinary(said[0]) and not opens_with_name:
        said[0] = said[0].lower()
    for text in said:
        if text in PARTICLES and words and "VERB" in lemmas(words[-1].plain):
            words[-1].text += f" {text}"
        else:
            words.append(_Word(text))
    for at, word in enumerate(words):
        if (
            lexicon.is_small_word(word.first)
            or not word.text[0].isalpha()
            or is_unspaced(word.text)
        ):
            continue
        after = words[at + 1] if at + 1 < len(words) else _NOTHING
        classes = lexicon.word_classes(word.first)
        may_act = "VERB" in classes and (word.text.islower() or is_heading or not at)
        word.is_verb = may_act and _acts(words[:at], word, after)
        is_adverbial = is_adverb(word.first) and "NOUN" not in classes and bool(classes)
        word.is_nominal = not (word.is_verb or is_adverbial or classes == {"ADV"})
    return words


def _acts(left: list[_Word], word: _Word, after: _Word) -> bool:
    """Whether a word that can be a verb is one here."""
    leading = (e for e in reversed(left) if not is_adverb(e.plain) and e.plain != "not")
    before = next(leading, _NOTHING)
    is_base, classes = is_base_verb(word.first), lexicon.word_classes(word.first)
    is_owned = before.is_nominal and before.plain.endswith("'s")
    if before.plain in _DETERMINERS or is_owned or _is_number(before):
        return False
    if before.plain in ("that", "which") and not is_base:
        return True
    if before.plain in _SUBJECTS | _MODALS or after.plain in _DETERMINERS | _OBJECTS:
        return True
    if word.is_participle:
        is_compound = before.is_nominal and "NOUN" in classes and _is_object(left)
        return not is_compound and (before.plain not in _PREPOSITIONS or word.first[-3:] == "ing")
    if not classes & {"NOUN", "ADJ"}:
        return True
    if before.is_nominal:  # "my card works" and "does my card work", but "the card fees are"
        may_end = after.plain not in AUXILIARIES and not _is_object(left)
        return may_end and (not is_base or _opener(left).plain in _MODALS)
    opens = before.plain in ("", "and", "or") and after.plain not in AUXILIARIES
    return is_base and (before.plain == "to" or (opens and bool(after.text)))


def _opener(left: list[_Word]) -> _Word:
    """The word before the noun phrase in which these words end."""
    outside = (e for e in reversed(left) if not e.is_nominal and e.plain not in _DETERMINERS)
    return next(outside, _NOTHING)


def _is_object(left: list[_Word]) -> bool:
    opener = _opener(left)
    return opener.is_verb or opener.plain in _PREPOSITIONS


def _things(words: list[_Word]) -> Iterator[tuple[int, int]]:
    """Where each run of adjectives and nouns starts and ends."""
    start = 0
    for at, word in enumerate([*words, _NOTHING]):
        if word.is_nominal:
            continue
        end = at
        while end > start and not _is_head(words[end - 1]):
            end -= 1
        while start < end and not concept_of(words[start].first) and _is_adjective(words[start]):
            start += 1
        if start and end - start > 1 and _is_number(words[start - 1]):
            start += not is_plural(words[end - 1].first)  # "one way flight", but "two day passes"
        if start < end:
            yield start, end
        start = at + 1


def _is_number(word: _Word) -> bool:
    return word.text[:1].isdigit() or word.plain == "one"


def _is_adjective(word: _Word) -> bool:
    return "ADJ" in lexicon.word_classes(word.first)


def _is_head(word: _Word) -> bool:
    classes = lexicon.word_classes(word.first)
    is_noun = "NOUN" in classes or not classes or " " in word.text or word.text[0].isupper()
    return is_noun and is_telling(word.first.capitalize()) and not word.plain.endswith("'s")


def _endings(thing: list[_Word]) -> list[str]:
    """ "card fee" and "fee" are in "extra card fee". A name is not cut."""
    found = []
    for at, word in enumerate(thing):
        is_name = word.text[0].isupper()
        fits = len(thing) - at <= (MAX_NAME_WORDS if is_name else MAX_NOUN_WORDS)
        is_cut = at and is_name and thing[at - 1].text[0].isupper()
        is_quality = at == len(thing) - 1 and _is_adjective(word)
        if fits and not is_cut and not is_quality:
            found.append(_said(thing[at:]))
    return found


def _doing(left: list[_Word], thing: str) -> list[str]:
    """ "changing the PIN" from "change my PIN"."""
    article = _article(left[-1]) if left else ""
    verb = left[-1 - bool(article)] if len(left) > bool(article) else _NOTHING
    if not verb.is_verb or not (is_base_verb(verb.first) or verb.first.endswith("ing")):
        return []
    # "Team meetings" and "Plan meetings" look alike where nothing stands before them.
    before = left[-2].plain if len(left) > 1 else "and"
    if not article and before in ("and", "or") and "NOUN" in lexicon.word_classes(verb.first):
        return []
    base = verb.first if is_base_verb(verb.first) else lemmas(verb.first)["VERB"][0]
    if not concept_of(base) and base not in _PLAIN_VERBS:
        return []
    return [f"{inflect(base, 'VBG')}{verb.plain.removeprefix(verb.first)} {article}{thing}"]


def _state(thing: str, right: list[_Word]) -> list[str]:
    """ "card not working" from "my card still doesn't work"."""
    negated = False
    for word, after in zip(right, [*right[1:], _NOTHING], strict=False):
        negated = negated or bool(NEGATION.fullmatch(word.plain))
        if word.plain in AUXILIARIES | {"not", "being", "yet"} or is_adverb(word.plain):
            continue
        has_object = after.is_nominal or after.plain in _DETERMINERS | _OBJECTS | {"to"}
        if has_object or not word.is_verb or not concept_of(word.first):
            return []
        if word.first.endswith("ing") and after.text and not negated:
            return []  # "the fee is showing in the app" needs its end
        if word.is_participle:
            return [f"{thing} {'not ' * negated}{word.plain}"]
        doing = inflect(word.first, "VBG") + word.plain.removeprefix(word.first)
        return [f"{thing} not {doing}"] if negated and is_base_verb(word.first) else []
    return []


def _joined(thing: str, between: list[_Word], other: str, left: list[_Word]) -> list[str]:
    article = _article(between[-1]) if between else ""
    is_joined = len(between) == 1 + bool(article) and between[0].plain in _JOINING
    if not is_joined:
        return []
    # In "took a cat to the shelter", the shelter goes with the verb.
    is_loose = between[0].plain in _OF_VERBS and _is_object(left) and other.islower()
    return [] if is_loose else [f"{thing} {between[0].plain} {article}{other}"]


def _article(word: _Word) -> str:
    return f"{word.plain} " if word.plain in _ARTICLES else "the " * (word.plain in _OWNERS)


def _said(words: list[_Word]) -> str:
    return " ".join(word.text for word in words)
