"""One name for each answer, where people used several."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import permutations
from typing import Any

import numpy as np
from pydantic import BaseModel

from distill.conditions import plain
from distill.models.job import Job
from distill.models.local.entailment import entailment_odds
from distill.models.local.similarity import embed
from distill.snapshot.terms import terms
from distill.steps.studies.cases import Cases
from distill.text.english import lexicon

MAX_VALUES = 200
"""The commonest values of a field are compared, and the rest stay as they are."""
NEIGHBOURS = 2
MIN_LIKENESS = 0.3
VERY_ALIKE = 0.75
SAME, SAME_IF_ALIKE = 1.5, -0.5
"""The log-odds with which each of two values must follow from the other."""

Synonyms = dict[str, list[list[str]]]
"""By field, groups of values that mean the same."""


class Groups(BaseModel):
    groups: list[list[str]]


@dataclass(frozen=True)
class MatchValues(Job[Groups]):
    name = "match_values"
    reply_type = Groups
    local_version = 2

    question: str
    values: tuple[str, ...]

    def payload(self) -> dict[str, Any]:
        return {"question": self.question, "values": list(self.values)}

    def answer_locally(self) -> Groups:
        groups = {value: {value} for value in self.values}
        for one, other in self._pairs():
            joined = groups[one] | groups[other]
            groups.update(dict.fromkeys(joined, joined))
        found = {tuple(sorted(group)) for group in groups.values() if len(group) > 1}
        return Groups(groups=[list(group) for group in sorted(found)])

    def _pairs(self) -> Iterator[tuple[str, str]]:
        vectors = embed(self.values)
        likeness = vectors @ vectors.T - 2 * np.eye(len(vectors))
        for value, row in zip(self.values, likeness, strict=True):
            spelled_out = [each for each in self.values if _abbreviates(value, each)]
            bare = [each for each in self.values if _describes(value, each)]
            if len(spelled_out) == 1 or bare:
                yield value, max(spelled_out or bare, key=len)
                continue
            for place in np.argsort(-row, kind="stable")[:NEIGHBOURS].tolist():
                other = self.values[place]
                if row[place] >= MIN_LIKENESS and self._are_the_same(value, other, row[place]):
                    yield value, other

    def _are_the_same(self, value: str, other: str, likeness: float) -> bool:
        least = SAME_IF_ALIKE if likeness >= VERY_ALIKE else SAME
        return _is_inflected(value, other) or all(
            _follows(f"{self.question} {one}.", f"{self.question} {two}.") > least
            for one, two in permutations(sorted((value, other)))
        )


def synonym_jobs(cases: Cases, min_users: int) -> dict[str, MatchValues]:
    """A job for each field that was answered in people's own words.

    It holds only values that may be published: in a discovered study, those of `min_users` people.
    """
    jobs, needed = {}, min_users if cases.discovered and cases.owner is None else 1
    for name, field in cases.study.columns.items():
        if field.question and not field.values and name in cases.aliases:
            counts = Counter(cases.columns[name])
            values = cases.common_values(name, range(len(cases)), needed)
            commonest = sorted(values, key=lambda value: (-counts[value], value))[:MAX_VALUES]
            if len(commonest) > 1:
                jobs[name] = MatchValues(cases.owner, field.question, tuple(sorted(commonest)))
    return jobs


def merge_synonyms(cases: Cases, synonyms: Mapping[str, list[list[str]]]) -> Cases:
    """Each group takes its declared spelling, else its commonest. Declared values stay apart."""
    columns, aliases = dict(cases.columns), dict(cases.aliases)
    for name in sorted(synonyms.keys() & aliases.keys()):
        counts, declared = Counter(columns[name]), set(aliases[name].values())
        renamed: dict[Any, str] = {}
        for group in synonyms[name]:
            free = {each for each in group if each in counts} - {*renamed, *renamed.values()}
            ranked = sorted(free, key=lambda v: (v not in declared, -counts[v], len(v), v))
            renamed |= {each: ranked[0] for each in ranked[1:] if each not in declared}
        columns[name] = [renamed.get(value, value) for value in columns[name]]
        aliases[name] = aliases[name] | {plain(old): new for old, new in renamed.items()}
    return replace(cases, columns=columns, aliases=aliases)


@lru_cache(maxsize=1024)
def _follows(premise: str, claim: str) -> float:
    return entailment_odds(premise, [claim])[0]


def _is_inflected(long: str, short: str) -> bool:
    return plain(long).startswith(plain(short)) and [] != terms(long) == terms(short)


def _abbreviates(short: str, full: str) -> bool:
    """As "SF" does "San Francisco". A longer one may add a letter, as "NYC" does to "New York"."""
    letters, words = re.sub(r"\W", "", plain(short)), plain(full).split()
    initials = "".join(word[0] for word in words)
    is_code = " " not in short and (short.isupper() or not lexicon.is_ordinary(short))
    return is_code and len(words) > 1 and initials in (letters, short.isupper() and letters[:-1])


def _describes(long: str, short: str) -> bool:
    """A "worn-out table" is a table, but a "dental nurse" is something of its own."""
    if not plain(long).endswith(f" {plain(short)}") or not short.islower():
        return False
    words = plain(long).removesuffix(plain(short)).split()
    return all("-" in word or lexicon.word_classes(word) == {"VERB"} for word in words)
