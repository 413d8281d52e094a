"""What the operator has decided about a study's rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from distill.conditions import Clause, simple_conditions
from distill.journal import Entry
from distill.steps.studies.cases import Cases

APPROVE, PIN, BLOCK = "approve_rule", "pin_rule", "block_rule"
ACTIONS = (APPROVE, PIN, BLOCK, "release_rule")


@dataclass
class Standing:
    approved: list[Clause] | None = None
    pinned: list[Clause] | None = None
    blocked: bool = False

    @classmethod
    def of(cls, cases: Cases, journal: Sequence[Entry], notes: list[str]) -> "Standing":
        standing = cls()
        for entry in journal:
            if (entry.target.get("study"), entry.user) != (cases.study.name, cases.owner):
                continue
            if entry.action == APPROVE:
                standing.approved = entry.value.get("clauses")
                standing.pinned = standing.pinned and standing.approved
            elif entry.action in ACTIONS:
                standing.blocked = entry.action == BLOCK
                standing.pinned = entry.value.get("clauses") if entry.action == PIN else None
        for name in ("approved", "pinned"):
            if not _still_fit(getattr(standing, name) or [], cases):
                notes.append(f"its {name} rule no longer fits its fields, and is not served")
                setattr(standing, name, None)
        return standing


def same_rule(one: Sequence[Clause], other: Sequence[Clause]) -> bool:
    """More evidence, or a narrower gap on the side that falls short, makes no new rule."""
    return _essence(one) == _essence(other)


def _essence(clauses: Sequence[Clause]) -> list[Any]:
    return [
        (each["outcome"], [{k: v for k, v in c.items() if k != "not_at"} for c in each["when"]])
        for each in clauses
    ]


def _still_fit(clauses: Sequence[Clause], cases: Cases) -> bool:
    try:
        _essence(clauses)
        return all(
            each["field"] in cases.fields and ("in" in each) != (each["field"] in cases.numeric)
            for each in simple_conditions(clauses)
        )
    except (KeyError, TypeError, AttributeError):  # anybody may write to the inbox
        return False
