"""The conditions of a rule's clauses: whether a case meets them, and how they read.

A condition is plain JSON, in one of these forms:

    {"field": "plan", "in": ["gold"]}
    {"field": "months", "at_least": 18, "not_at": 15}    also at_most, above and below
    {"of": [CONDITION, ...], "at_least": 2, "at_most": 3}    how many of them hold

`not_at` is the nearest number known to fall short. Between the two the cases leave a gap.
"""

import operator
from collections.abc import Mapping, Sequence
from typing import Any

from distill.wording import label, listed, spell_number, without_accents

Condition = dict[str, Any]
Clause = dict[str, Any]
Value = str | float | None
"""None is unknown."""

_BOUNDS = {
    "at_least": (operator.ge, "{} or more"),
    "at_most": (operator.le, "{} or less"),
    "above": (operator.gt, "more than {}"),
    "below": (operator.lt, "less than {}"),
}


def plain(value: object) -> str:
    """The form in which values are compared: whatever their case, accents, spaces and full stop."""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    text = without_accents(text)
    return " ".join(text.casefold().replace("_", " ").split()).removesuffix(".")


def holds(condition: Condition, case: Mapping[str, Value]) -> bool | None:
    """None where a value is unknown, or lies in the gap of a threshold."""
    if "of" in condition:
        answers = [holds(each, case) for each in condition["of"]]
        possible = range(answers.count(True), len(answers) - answers.count(False) + 1)
        fitting = {condition["at_least"] <= n <= condition["at_most"] for n in possible}
        return fitting.pop() if len(fitting) == 1 else None
    value = case.get(condition["field"])
    if value is None:
        return None
    if "in" in condition:
        return value in condition["in"]
    bound = _bound(condition)
    meets = _BOUNDS[bound][0]
    if meets(value, condition[bound]):
        return True
    return False if "not_at" not in condition or meets(condition["not_at"], value) else None


def deciding_clause(clauses: Sequence[Clause], case: Mapping[str, Value]) -> int | None:
    """The first clause that fits, unless one before it might fit too and would decide otherwise."""
    possible = set()
    for position, clause in enumerate(clauses):
        answers = [holds(each, case) for each in clause["when"]]
        if False not in answers:
            possible.add(clause["outcome"])
            if None not in answers:
                return position if len(possible) == 1 else None
    return None


def simple_conditions(clauses: Sequence[Clause]) -> list[Condition]:
    """Every condition on a single field."""
    return [part for c in clauses for each in c["when"] for part in each.get("of", [each])]


def describe(when: Sequence[Condition]) -> str:
    return " and ".join(map(_describe, when))


def rule_heading(study: str) -> str:
    """How a rule's text and reasons begin, by which a log shows that an agent was given them."""
    return f"Rule for {study}:"


def _bound(condition: Condition) -> str:
    return next(name for name in _BOUNDS if name in condition)


def _describe(condition: Condition) -> str:
    if "of" in condition:
        least, most, parts = condition["at_least"], condition["at_most"], condition["of"]
        amount = f"at least {least}" if most >= len(parts) else f"{least} to {most}"
        amount = f"exactly {least}" if least == most else amount
        return f"{amount} of these hold: ({'; '.join(map(_describe, parts))})"
    if "in" in condition:
        return f"{label(condition['field'])} is {listed(condition['in'])}"
    bound = _bound(condition)
    amount = _BOUNDS[bound][1].format(spell_number(condition[bound]))
    return f"{label(condition['field'])} is {amount}"
