"""One name for each answer, where people used several."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from distill.analysts.jobs.match_values import MatchValues
from distill.conditions import plain
from distill.steps.studies.cases import Cases
from distill.steps.studies.sensitive import private_values

MAX_VALUES = 200
"""The commonest values of a field are compared, and the rest stay as they are."""

Synonyms = dict[str, list[list[str]]]
"""By field, groups of values that mean the same."""


def synonym_jobs(cases: Cases, min_users: int) -> dict[str, MatchValues]:
    """A job for each field that was answered in people's own words.

    It holds only values that may be published: in a discovered study, those of `min_users` people.
    """
    jobs, needed = {}, min_users if cases.discovered and cases.owner is None else 1
    for name, field in cases.study.columns.items():
        if field.question and not field.values and name in cases.aliases:
            counts = Counter(cases.columns[name])
            values = cases.common_values(name, range(len(cases)), needed)
            values -= private_values(cases, name, min_users)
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
