"""Checking clauses against every case, by the same code that later applies them."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from distill.analysts.jobs.read_case import unit_of
from distill.conditions import Clause, Value, deciding_clause, holds, plain, simple_conditions
from distill.config.studies import OUTCOME, StudyField
from distill.steps.studies.cases import Cases


class Checked(NamedTuple):
    clauses: list[Clause]
    """Each with its `support`, `counterexamples` and `users`."""
    fields: dict[str, dict[str, Any]]
    """What `decide` must know of each field that the clauses depend on."""
    supporting: list[list[int]]
    """For each clause, the rows that bear it out."""
    against: list[int]


def check(clauses: Sequence[Clause], cases: Cases, min_users: int = 1) -> Checked:
    """A category that no clause names counts as seen once `min_users` people's cases show it."""
    supporting: list[list[int]] = [[] for _ in clauses]
    against, counterexamples = [], Counter[int]()
    for row, position in enumerate(deciding_clauses(clauses, cases)):
        outcome = cases.columns[OUTCOME][row]
        if position is None or outcome is None:
            continue
        if outcome != clauses[position]["outcome"]:
            against.append(row)
            counterexamples[position] += 1
        elif not cases.origins[row].primed:
            supporting[position].append(row)
    counted = [
        {
            "when": clause["when"],
            "outcome": clause["outcome"],
            "support": len(rows),
            "counterexamples": counterexamples[position],
            "users": cases.users(rows),
        }
        for position, (clause, rows) in enumerate(zip(clauses, supporting, strict=True))
    ]
    rows = [row for each in supporting for row in each]
    fields = {name: _field(name, clauses, cases, rows, min_users) for name in fields_of(clauses)}
    return Checked(counted, fields, supporting, against)


def predictions(clauses: Sequence[Clause], cases: Cases) -> list[Value]:
    return [
        None if at is None else clauses[at]["outcome"] for at in deciding_clauses(clauses, cases)
    ]


def fields_of(clauses: Sequence[Clause]) -> list[str]:
    return list(dict.fromkeys(each["field"] for each in simple_conditions(clauses)))


def named_values(clauses: Sequence[Clause], name: str) -> set[str]:
    conditions = (each for each in simple_conditions(clauses) if each["field"] == name)
    return {value for each in conditions for value in each.get("in", ())}


def deciding_clauses(clauses: Sequence[Clause], cases: Cases) -> list[int | None]:
    names = fields_of(clauses)

    @cache
    def position(*values: Value) -> int | None:
        return deciding_clause(clauses, dict(zip(names, values, strict=True)))

    columns = [_representatives(clauses, name, cases.columns[name]) for name in names]
    return list(map(position, *columns)) if names else [position()] * len(cases)


def _representatives(clauses: Sequence[Clause], name: str, column: list[Value]) -> list[Value]:
    """One value for all that meet the same conditions, so that few cases have to be decided."""
    tests = [each for each in simple_conditions(clauses) if each["field"] == name]
    firsts: dict[tuple[bool | None, ...], Value] = {}
    stands_for = {
        value: firsts.setdefault(tuple(holds(each, {name: value}) for each in tests), value)
        for value in set(column)
    }
    return [stands_for[value] for value in column]


def _field(
    name: str, clauses: Sequence[Clause], cases: Cases, rows: list[int], min_users: int
) -> dict[str, Any]:
    declared = cases.study.columns.get(name, StudyField())
    if name in cases.numeric:
        return {"question": declared.question, "unit": unit_of(name, declared)}
    values = named_values(clauses, name) | cases.common_values(name, rows, min_users)
    spellings = sorted(cases.aliases.get(name, {}).items())
    aliases = {alias: v for alias, v in spellings if v in values and alias != plain(v)}
    return {"question": declared.question, "values": sorted(values), "aliases": aliases}
