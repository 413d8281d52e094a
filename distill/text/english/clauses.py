"""Whether some words are a whole clause, and what they lack if they are not."""

import re

from distill.text.english.grammar import (
    AUXILIARIES,
    has_finite_verb,
    is_adverb,
    is_noun,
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
_POINTERS = word_set("it its they them there those these")
_PAUSE = re.compile(r"[;?!()–—]|[,:.](?: |$)| - ")


def is_fragment(text: str) -> bool:
    """A phrase with no verb, such as "my last session in May"."""
    said = [word for word in _plain(text) if not is_adverb(word)]
    opens_with_a_verb = said and "VERB" in lemmas(said[0]) and not said[0].endswith("ing")
    return not opens_with_a_verb and not has_finite_verb(text)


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
        if is_content(word) and is_noun(word) and not (acts and "VERB" in lemmas(word)):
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


def start_of_clause(left: str, text: str) -> str:
    """The end of `left` that `text` needs, if that has no subject or no verb."""
    said = _plain(text)
    opens_with_a_subject = said and ("VERB" not in lemmas(said[0]) or text[0].isupper())
    if opens_with_a_subject and said[0] not in PREPOSITIONS and has_finite_verb(text):
        return ""
    near = _PAUSE.split(left)[-1].lstrip()
    subjects = [at for at, word in _placed(near) if word in SUBJECT_PRONOUNS - {"you", "it"}]
    return near[subjects[-1] :] if subjects else near if is_fragment(text) else ""


def rest_of_clause(text: str, right: str) -> str:
    """The start of `right` that belongs to `text`, if that stops in the middle of a phrase."""
    near = _PAUSE.split(right)[0]
    following, last = _placed(near), (_plain(text) or [""])[-1]
    if not following:
        return ""
    first = following[0][1]
    is_cut = last in PREPOSITIONS | _DETERMINERS | AUXILIARIES or text.endswith("n't")
    is_thing = set(lemmas(first)) == {"NOUN"} and len(following) <= 2 and "ADJ" in lemmas(last)
    if not (is_cut or is_thing or first in PREPOSITIONS | _JOINS_PHRASES):
        return ""
    for at, word in following:
        ends = word in SUBJECT_PRONOUNS | _ASKING | (LINKS - _JOINS_PHRASES)
        if ends or (word in ("and", "or") and _opens_a_clause(near[at + len(word) :])):
            return _without_loose_end(near[:at])
    return near.rstrip()


def _opens_a_clause(text: str) -> bool:
    first, second, *_ = [*(word for _, word in _placed(text) if not is_adverb(word)), "", ""]
    if first in _DETERMINERS:
        return has_finite_verb(text)
    is_verb = "VERB" in lemmas(first) and not first.endswith(("s", "ing")) and bool(second)
    return is_verb or not is_content(first)


def _without_loose_end(text: str) -> str:
    content = [at + len(word) for at, word in _placed(text) if word not in FUNCTION_WORDS]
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
