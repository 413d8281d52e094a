"""A little English grammar: parts of speech from a dictionary, and tense."""

import re
from functools import lru_cache

from distill.steps.personal.words import FUNCTION_WORDS, words

AUXILIARIES = frozenset(
    """am is are was were be been has have had do does did will would can could shall should may
    might must won't can't cannot don't doesn't didn't isn't aren't wasn't weren't haven't hasn't
    hadn't wouldn't couldn't shouldn't""".split()  # noqa: SIM905
)
_ADVERBS = frozenset(
    """also always never often just still even now sometimes already ever only kinda both all first
    once almost rather sure too then""".split()  # noqa: SIM905
)
_FUTURE = re.compile(
    r"\b(?:will|going to|gonna|plan\w*|due|expir\w+|next|upcoming)\b|['’]ll\b", re.I
)


@lru_cache(maxsize=50_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """A word's dictionary forms, by the parts of speech that it can be."""
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word.lower()))


def inflect(verb: str, tag: str) -> str:
    from lemminflect import getInflection

    return str(next(iter(getInflection(verb, tag)), verb))


def is_base_verb(word: str) -> bool:
    return word.lower() in lemmas(word).get("VERB", ())


def is_past_verb(word: str) -> bool:
    word = word.lower()
    is_inflected = "VERB" in lemmas(word) and not word.endswith(("s", "ing"))
    is_base = is_base_verb(word) and word not in ("found", "saw", "fell", "felt")
    return word in ("was", "were") or (is_inflected and not is_base and word not in ("am", "are"))


def is_adverb(word: str) -> bool:
    return word.lower() in _ADVERBS or (word.endswith("ly") and "VERB" not in lemmas(word))


def is_noun(word: str) -> bool:
    """Whether it can be a noun. A word that the dictionary lacks usually is."""
    if word.lower() in FUNCTION_WORDS or word.lower() in AUXILIARIES:
        return False
    return "NOUN" in lemmas(word) or not lemmas(word)


def has_verb(text: str) -> bool:
    return any(
        word.lower() in AUXILIARIES
        or re.search(r"['’](?:m|re|ve|ll|d)$|^(?:it|he|she|that)['’]s$", word, re.I)
        or (word.islower() and "VERB" in lemmas(word))
        for word in words(text)
    )


def is_past(text: str) -> bool:
    """Whether the sentence tells of something that has happened."""
    if _FUTURE.search(text):
        return False
    for word in words(text):
        if word.lower() in ("am", "is", "are") or re.search(r"['’](?:m|re)$", word):
            return False
        if word.islower() and is_past_verb(word):
            return True
    return False
