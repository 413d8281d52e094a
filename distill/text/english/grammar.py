"""A little English grammar: parts of speech, from a dictionary."""

import re
from functools import lru_cache

from distill.text.english.lexicon import word_set
from distill.text.english.words import FUNCTION_WORDS, words

AUXILIARIES = word_set(
    """am is are was were be been has have had do does did will would can could shall should may
    might must won't can't cannot don't doesn't didn't isn't aren't wasn't weren't haven't hasn't
    hadn't wouldn't couldn't shouldn't"""
)
_ADVERBS = word_set(
    """also always never often just still even now sometimes already ever only kinda both all first
    once almost rather sure too then"""
)
_OBJECT = re.compile(
    r"(?:me|us|an?|the|it|them|my|our|your|this|that|some|any\w*|every\w*|with|in|out|up|\d+)$",
    re.I,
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


def is_plural(noun: str) -> bool:
    return noun.lower() not in lemmas(noun).get("NOUN", (noun.lower(),))


def has_verb(text: str) -> bool:
    return any(
        word.lower() in AUXILIARIES
        or re.search(r"['’](?:m|re|ve|ll|d)$|^(?:it|he|she|that)['’]s$", word, re.I)
        or (word.islower() and "VERB" in lemmas(word))
        for word in words(text)
    )


def has_finite_verb(text: str) -> bool:
    """Whether it is a sentence, and not a phrase such as "long day at the bakery"."""
    said = words(text)
    for before, word, after in zip(["", *said], said, [*said[1:], ""], strict=False):
        if word.lower() in AUXILIARIES or re.search(r"['’](?:m|re|ve|ll|d)$", word):
            return True
        if re.fullmatch(r"(?i:it|he|she|that|there)['’]s|(?i:i|we|they|im)", word):
            return True
        is_verb = before and word.islower() and "VERB" in lemmas(word) and word[-3:] != "ing"
        follows_subject = before.lower() not in FUNCTION_WORDS - {"he", "she", "it", "just", "also"}
        is_finite = is_past_verb(word) or (word.endswith("s") and after) or _OBJECT.match(after)
        if is_verb and follows_subject and is_finite:
            return True
    return False


def is_imperative(text: str) -> bool:
    said = [word.lower() for word in re.findall(r"[\w'’]+", text)]
    while said and (said[0] in ("please", "pls") or is_adverb(said[0])):
        said.pop(0)
    if len(said) < 2 or said[1] in AUXILIARIES or not is_base_verb(said[0]):
        return False
    if "NOUN" in lemmas(said[0]) and re.match(r"\w+ (?:with|in) [^,]* (?:is|was)\b", text):
        return False  # "interview with the bank is on Monday"
    is_only_verb = "NOUN" not in lemmas(said[0]) and not is_past_verb(said[0])
    return (
        said[0] in ("be", "use", "keep", "go", "need")
        or is_only_verb
        or bool(_OBJECT.match(said[1]))
    )
