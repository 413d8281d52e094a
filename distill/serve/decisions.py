"""Applying a rule to a new case."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from distill.conditions import (
    Clause,
    Value,
    deciding_clause,
    describe,
    holds,
    plain,
    rule_heading,
    simple_conditions,
)
from distill.memory import Memory
from distill.snapshot.case_tables import UNCHECKED
from distill.text.amounts import read_number
from distill.wording import counted, label, listed, spell_number

_SAME_TRUTH = {"true": "yes", "yes": "true", "false": "no", "no": "false"}
MAX_ECHO = 60
"""How much of the caller's value a reason repeats."""


@dataclass(frozen=True)
class Decision:
    outcome: str | None
    """None where there is no evidence."""
    reason: str


def apply_rule(rule: Memory, case: Mapping[str, object]) -> Decision:
    """Decide a case, given as values by field. Fields that the rule does not use are ignored."""
    outcome, reason = _decide(rule.data, {plain(name): value for name, value in case.items()})
    verdict = "no evidence" if outcome is None else outcome
    if outcome is not None and rule.data.get("unchecked"):
        verdict += f" ({UNCHECKED})"
    return Decision(outcome, f"{rule_heading(rule.data['study'])} {verdict}. {reason}")


def _decide(rule: dict[str, Any], given: Mapping[str, object]) -> tuple[str | None, str]:
    clauses = rule["clauses"]
    if not clauses:
        return None, "No rule fits the known cases."
    case: dict[str, Value] = {}
    for name, field in rule["fields"].items():
        value = given.get(plain(name))
        if value is None or plain(value) in ("", "nan"):
            continue
        echo = f"{label(name)} {str(value)[:MAX_ECHO]!r}"
        if "values" not in field:
            case[name] = read_number(value, field.get("unit"))
            if case[name] is None:
                return None, f"The {echo} is not a number of {field.get('unit') or 'any kind'}."
        elif (known := _category(field, plain(value))) or rule["basis"] == "stated":
            case[name] = known or str(value)
        elif rule["otherwise"]:
            return rule["otherwise"], f"The {echo} is not on the list, which is stated policy."
        else:
            return None, f"No case shows the {echo}, so promise nothing."
    position = deciding_clause(clauses, case)
    if position is None:
        return None, _why_open(clauses, case)
    return clauses[position]["outcome"], _why(rule, clauses[position])


def _category(field: dict[str, Any], value: str) -> str | None:
    spellings: dict[str, str] = field["aliases"] | {plain(each): each for each in field["values"]}
    return spellings.get(value) or spellings.get(_SAME_TRUTH.get(value, ""))


def _why(rule: dict[str, Any], clause: Clause) -> str:
    stated = rule["basis"] == "stated" or (rule["otherwise"] and not clause["when"])
    fit = f"This holds when {describe(clause['when'])}"
    if not clause["when"]:
        others = [describe(each["when"]) for each in rule["clauses"][:-1]]
        fit = f"None of these holds: {'; '.join(others)}" if others else "This holds for all"
    against = counted(clause["counterexamples"], "counterexample")
    evidence = f"{counted(clause['support'], 'case')}, {against}"
    return f"{fit} ({'stated policy; ' if stated else ''}{evidence})."


def _why_open(clauses: list[Clause], case: Mapping[str, Value]) -> str:
    possible = [c for c in clauses if all(holds(each, case) is not False for each in c["when"])]
    unsettled = [each for each in simple_conditions(possible) if holds(each, case) is None]
    if missing := sorted({each["field"] for each in unsettled} - case.keys()):
        return f"The outcome depends on {listed(missing, 'and')}, which the case does not give."
    if not possible:
        return "No clause covers this case."
    if not unsettled:
        return "The known cases like this one disagree."
    ends = sorted(number for key, number in unsettled[0].items() if key != "field")
    low, high = map(spell_number, ends)
    return f"The cases leave {label(unsettled[0]['field'])} between {low} and {high} open."
