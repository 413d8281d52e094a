"""Applying a rule to a new case."""

from collections.abc import Mapping
from dataclasses import dataclass

from distill.memory import Memory


@dataclass(frozen=True)
class Decision:
    outcome: str | None
    """None where there is no evidence."""
    reason: str


def apply_rule(rule: Memory, case: Mapping[str, object]) -> Decision:
    raise NotImplementedError
