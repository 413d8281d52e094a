"""Which values mean the same: by their spelling, or because each implies the other."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations

import numpy as np

from distill.analysts.jobs.match_values import Groups, MatchValues
from distill.conditions import plain
from distill.models.entailment import entailment_odds
from distill.models.similarity import embed
from distill.snapshot.terms import terms
from distill.text.english import lexicon
from distill.text.keys import plain_key

NEIGHBOURS = 2
MIN_LIKENESS = 0.3
VERY_ALIKE = 0.75
SAME, SAME_IF_ALIKE = 1.5, -0.5
"""The log-odds with which each of two values must follow from the other."""


def answer(job: MatchValues) -> Groups:
    groups = {value: {value} for value in job.values}
    for one, other in _pairs(job):
        joined = groups[one] | groups[other]
        groups.update(dict.fromkeys(joined, joined))
    found = {tuple(sorted(group)) for group in groups.values() if len(group) > 1}
    return Groups(groups=[list(group) for group in sorted(found)])


def _pairs(job: MatchValues) -> Iterator[tuple[str, str]]:
    vectors = embed(job.values)
    likeness = vectors @ vectors.T - 2 * np.eye(len(vectors))
    for value, row in zip(job.values, likeness, strict=True):
        spelled_out = [each for each in job.values if _abbreviates(value, each)]
        bare = [each for each in job.values if _describes(value, each)]
        if len(spelled_out) == 1 or bare:
            yield value, max(spelled_out or bare, key=len)
            continue
        for place in np.argsort(-row, kind="stable")[:NEIGHBOURS].tolist():
            other = job.values[place]
            if row[place] >= MIN_LIKENESS and _are_the_same(job.question, value, other, row[place]):
                yield value, other


def _are_the_same(question: str, value: str, other: str, likeness: float) -> bool:
    least = SAME_IF_ALIKE if likeness >= VERY_ALIKE else SAME
    return _is_inflected(value, other) or all(
        _follows(f"{question} {one}.", f"{question} {two}.") > least
        for one, two in permutations(sorted((value, other)))
    )


@lru_cache(maxsize=1024)
def _follows(premise: str, claim: str) -> float:
    return entailment_odds(premise, [claim])[0]


def _is_inflected(long: str, short: str) -> bool:
    return plain(long).startswith(plain(short)) and [] != terms(long) == terms(short)


def _abbreviates(short: str, full: str) -> bool:
    """As "SF" does "San Francisco". A longer one may add a letter, as "NYC" does to "New York"."""
    letters, words = plain_key(short), plain(full).split()
    initials = "".join(word[0] for word in words)
    is_code = " " not in short and (short.isupper() or not lexicon.is_ordinary(short))
    return is_code and len(words) > 1 and initials in (letters, short.isupper() and letters[:-1])


def _describes(long: str, short: str) -> bool:
    """A "worn-out table" is a table, but a "dental nurse" is something of its own."""
    if not plain(long).endswith(f" {plain(short)}") or not short.islower():
        return False
    words = plain(long).removesuffix(plain(short)).split()
    return all("-" in word or lexicon.word_classes(word) == {"VERB"} for word in words)
