"""Whether some words are a whole clause, and what they lack if they are not."""

import re

from distill.text.english.grammar import (
    AUXILIARIES,
    has_finite_verb,
    is_adverb,
    is_base_verb,
    is_noun,
    is_plural,
    lemmas,
)
from distill.text.english.lexicon import word_set
from distill.text.english.words import FUNCTION_WORDS, is_content, words

LINKS = word_set("and but so or because since as though although especially which that")
SUBJECT_PRONOUNS = word_set("i im ive we you he she they it")
PREPOSITIONS = word_set("about at by for from in into like of on over than to with without")
_DETERMINERS = word_set("a an the my our your his her their some any")
_ASKING = word_set("what whats how where why which any can could please pls")
_JOINS_PHRASES = word_set("and or that who")
_SUBORDINATING = word_set("once when while whenever before after through")
_POINTERS = word_set("it its they them there those these")
MAX_MODIFIERS = 2
_RELATIVE = re.compile(r"(?:who|whom|whose|which)\b")
_PAUSE = re.compile(r"[;?!()–—]|[,:.](?: |$)| - ")


def is_fragment(text: str) -> bool:
    """A phrase with no verb, such as "my last session in May"."""
    said = [word for word in _plain(text) if not is_adverb(word)]
    opens_with_a_verb = said and "VERB" in lemmas(said[0]) and not said[0].endswith("ing")
    return not opens_with_a_verb and not has_finite_verb(text)


def hangs_on_another(text: str) -> bool:
    """Whether it is only a side clause or a phrase, such as "once I have the keys"."""
    if _RELATIVE.match(text):
        return True
    said = _plain(text)
    opens_so = bool(said) and said[0] in _SUBORDINATING | PREPOSITIONS
    has_a_main_clause = "," in text or not SUBJECT_PRONOUNS.isdisjoint(said[2:])
    return opens_so and not has_a_main_clause and said[0] not in ("at", "in", "on", "for")


def only_names_a_possession(text: str) -> bool:
    """As "my old Volvo" does."""
    return text.lower().startswith(("my ", "our ")) and is_fragment(text) and len(words(text)) <= 5


def is_question(sentence: str) -> bool:
    """People leave out the question mark."""
    first = next(iter(_plain(sentence)), "")
    return sentence.endswith("?") or first in _ASKING or first in ("is", "are", "does", "should")


def points_elsewhere(text: str) -> bool:
    """Whether an "it" or the like comes before anything that it could refer to."""
    said = _plain(text)
    for before, word, after in zip(["", *said], said, [*said[1:], ""], strict=False):
        if word in _POINTERS and (word != "there" or before):
            return True
        is_shown = word == "this" or (word == "that" and (not before or before in PREPOSITIONS))
        is_time = after and not is_content(after) and after not in FUNCTION_WORDS
        if (is_shown and not is_time) or (word == "that" and after in ("", "one")):
            return True
        acts = not before or before in SUBJECT_PRONOUNS | AUXILIARIES | {"to"} or is_adverb(before)
        is_thing = is_noun(word) or (word.endswith("ing") and not acts)
        if is_content(word) and is_thing and not (acts and "VERB" in lemmas(word)):
            return False
    return False


def points_to_somebody(text: str) -> bool:
    """Whether a "he" or "her" comes before any name, or anybody's "my …"."""
    for number, (word, plain) in enumerate(zip(words(text), _plain(text), strict=True)):
        if plain in ("he", "she", "him", "his", "her"):
            return True
        if plain in ("my", "our", "a") or (number and word.istitle() and is_content(word)):
            return False
    return False


def noun_phrase(text: str) -> str:
    """ "for my pottery class with Ana and me" as "pottery class". Nothing, if it is a clause."""
    placed = _placed(text := text.replace('"', "").removesuffix("'s"))
    while placed and placed[0][1] in PREPOSITIONS | LINKS | {"my", "our", "that", "all"}:
        placed.pop(0)
    for number, (_, word) in enumerate(placed):
        rest = {each for _, each in placed[number:]}
        if word in PREPOSITIONS | LINKS and rest & {"my", "our", "me", "when", "last", "next"}:
            placed = placed[:number]
            break
    if not placed or not is_content(placed[-1][1]):
        return ""
    first, phrase = placed[0][1], text[placed[0][0] : placed[-1][0] + len(placed[-1][1])]
    acts = phrase[0].islower() and is_base_verb(first)
    is_verb = acts and (not is_noun(first) or (placed[1:] and placed[1][1] in _DETERMINERS))
    return "" if is_verb or has_finite_verb(phrase) else phrase


def with_modifiers(left: str, thing: str) -> str:
    """ "chai" after "order an iced" as "iced chai"."""
    placed = _placed(_PAUSE.split(left)[-1])[-MAX_MODIFIERS - 1 :]
    said = [word for _, word in placed]
    opened = max((n for n, word in enumerate(said) if word in ("a", "an", "the")), default=-1)
    modifiers = said[opened + 1 :]
    is_bare = opened < 0 and not (len(said) == 1 and "ADJ" in lemmas(said[0]))
    if is_bare or not all(map(is_content, modifiers)):
        return thing
    return " ".join([*left.split()[len(left.split()) - len(modifiers) :], thing])


def start_of_clause(left: str, text: str) -> str:
    """The end of `left` that `text` needs, if that has no subject or no verb."""
    if _RELATIVE.match(text):
        head = _PAUSE.split(left.rstrip(", "))[-1].lstrip()
        return left[left.rindex(head) :] if head else ""
    said = _plain(text)
    opens_with_a_subject = said and ("VERB" not in lemmas(said[0]) or text[0].isupper())
    is_whole = opens_with_a_subject and said[0] not in PREPOSITIONS and has_finite_verb(text)
    if is_whole and not _reports(left):
        return ""
    near = _PAUSE.split(left.removesuffix(": "))[-1].lstrip() + ": " * left.endswith(": ")
    subjects = [at for at, word in _placed(near) if word in SUBJECT_PRONOUNS - {"you", "it"}]
    return near[subjects[-1] :] if subjects else near if is_fragment(text) else ""


def rest_of_clause(text: str, right: str, is_punctuated: bool) -> str:
    """The start of `right` that belongs to `text`, if that stops in the middle of a phrase.

    Somebody who punctuates ends a clause with a mark or a link. Others may end it anywhere.
    """
    if right.startswith(": ") and not has_finite_verb(right):  # a subtitle, or else a list
        is_title = right[2:3].isupper() and text.split()[-1].istitle()
        return f": {_PAUSE.split(right[2:])[0]}" if is_title else right
    near = _PAUSE.split(right)[0]
    following, last = _placed(near), (_placed(text) or [(0, "")])[-1][1]
    if not following:
        return ""
    first = following[0][1]
    is_cut = last in PREPOSITIONS | _DETERMINERS | AUXILIARIES or text.endswith("n't")
    if not (is_cut or is_punctuated or first in PREPOSITIONS | _JOINS_PHRASES):
        return ""
    for at, word in following:
        ends = word in SUBJECT_PRONOUNS | _ASKING | (LINKS - _JOINS_PHRASES)
        if ends or (word in ("and", "or") and _opens_a_clause(near[at + len(word) :])):
            return _without_loose_end(near[:at])
    return near.rstrip()


def _reports(left: str) -> bool:
    """Whether it ends as "I have heard that" or "I wish" do, on which the next clause depends."""
    said = [word for _, word in _placed(_PAUSE.split(left)[-1]) if word != "that"][-3:]
    return len(said) > 1 and "VERB" in lemmas(said[-1]) and "i" in said[:-1]


def _opens_a_clause(text: str) -> bool:
    first, second, *_ = [*(word for _, word in _placed(text) if not is_adverb(word)), "", ""]
    if first in SUBJECT_PRONOUNS:
        return True
    if first in _DETERMINERS:
        return has_finite_verb(text)
    is_verb = "VERB" in lemmas(first) and not first.endswith(("s", "ing")) and bool(second)
    is_verb = is_verb and not (is_noun(first) and is_noun(second) and is_plural(second))
    return not text.lstrip()[:1].isupper() and (is_verb or not is_content(first))


def _without_loose_end(text: str) -> str:
    content = [at + len(word) for at, word in _placed(text) if word not in LINKS | _DETERMINERS]
    return text[: content[-1]] if content else ""


def _plain(text: str) -> list[str]:
    return [word.lower().replace("’", "'").partition("'")[0] for word in words(text)]


def _placed(text: str) -> list[tuple[int, str]]:
    found = re.finditer(r"[^\W_][\w-]*(?:['’]\w+)?", text)
    return [(each.start(), _subject_of(each[0].lower())) for each in found]


def _subject_of(word: str) -> str:
    """ "I'm" counts as "I"."""
    first = re.split("['’]", word)[0]
    return first if first in SUBJECT_PRONOUNS | _ASKING else word
