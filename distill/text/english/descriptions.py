"""Where a speaker describes somebody or something of theirs, as in "my dermatologist"."""

import re
from typing import NamedTuple

from distill.text.english import lexicon
from distill.text.stretch import Span

_DESCRIBED = re.compile(
    r"\b(my|our|your)(?=((?: [^\W\d_]\w{0,30}(?:-\w{1,20}){0,2}\b(?!['’]t)){1,4}))", re.IGNORECASE
)
_DISTINGUISHING = lexicon.word_set("elder eldest former old older oldest younger youngest")
_PEOPLE = (
    lexicon.RELATIVES
    | lexicon.ACQUAINTANCES
    | lexicon.word_set("baby buddies children family grandparent kid pal parent sibling teammate")
)
_TIMES = lexicon.word_set("today tomorrow tonight yesterday")
_QUANTIFYING = lexicon.word_set("other own one two three four five")


class Description(NamedTuple):
    span: Span
    possessive: str
    noun: str
    """With the words that tell it from others of its kind, as in "credit card" or "older son"."""
    is_new: bool


def descriptions(sentence: str) -> list[Description]:
    found = []
    for match in _DESCRIBED.finditer(sentence):
        if words := _noun_phrase(match[2].split()):
            end = match.start(2) + len(" ".join(["", *words]))
            noun = " ".join([*filter(_distinguishes, words[:-1]), words[-1]])
            span = Span(match.start(), end)
            found.append(Description(span, match[1].lower(), noun, "new" in words))
    return found


def _noun_phrase(words: list[str]) -> list[str]:
    """Those of the words after "my" that make up the noun phrase."""
    length, has_noun = 0, False
    for at, word in enumerate(words):
        if word in _QUANTIFYING and not length:
            continue
        if lexicon.is_small_word(word) or word in _TIMES or not (word.islower() or word.isupper()):
            break
        classes = lexicon.word_classes(word)
        is_noun = "NOUN" in classes or not classes or is_person(word)
        may_be_verb = "VERB" in classes and word.endswith(("s", "ed", "ing", "t"))
        if has_noun and (not is_noun or may_be_verb or is_person(words[length - 1])):
            break
        if has_noun and classes & {"ADJ", "ADV"}:
            break
        if is_noun:
            length, has_noun = at + 1, "ADJ" not in classes and word not in _DISTINGUISHING
    return words[:length]


def is_person(noun: str) -> bool:
    is_specialist = noun.removesuffix("s").endswith(("logist", "iatrist", "therapist", "ician"))
    return is_specialist or bool({noun, noun.removesuffix("s")} & _PEOPLE)


def _distinguishes(word: str) -> bool:
    is_noun = lexicon.word_classes(word) <= {"NOUN", "VERB"} and word not in _QUANTIFYING
    return word in _DISTINGUISHING or is_noun
