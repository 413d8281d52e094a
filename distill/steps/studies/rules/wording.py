"""A rule in plain words: the whole boundary, and how far the evidence goes."""

from collections.abc import Mapping
from typing import Any

from distill.conditions import Clause, describe, rule_heading, simple_conditions
from distill.snapshot.case_tables import UNCHECKED
from distill.steps.studies.rules.checking import named_values
from distill.text.english.refusals import refusal_among
from distill.wording import counted, label, listed, spell_number

THIN = 10
"""With fewer cases than this, the text warns."""
MAX_LISTED = 20

Rule = Mapping[str, Any]


def rule_text(rule: Rule, subject: str) -> str:
    opening = [rule_heading(rule["study"]), f"({UNCHECKED})" if rule["unchecked"] else "", subject]
    if not rule["clauses"]:
        split = listed([f"{n} {outcome}" for outcome, n in rule["outcomes"].items()], "and")
        body = [
            f"No rule fits the {counted(rule['total'], 'case')} ({split}): the known fields do not "
            "explain the outcome, so promise nothing."
        ]
    else:
        body = [*_boundary(rule), _gaps(rule), _others(rule), _to_ask(rule), _evidence(rule)]
    return " ".join(filter(None, [*opening, *body]))


def _boundary(rule: Rule) -> list[str]:
    clauses = [each for each in rule["clauses"] if each["when"]]
    parts = ["Stated policy:"] if rule["basis"] == "stated" else []
    if len({each["outcome"] for each in clauses}) > 1:
        parts.append("The first of these that fits decides.")
    parts += [f"{_title(each)} when {describe(each['when'])} ({_tally(each)})." for each in clauses]
    last = rule["clauses"][-1]
    if not last["when"]:
        where = _remainder(rule) if clauses else "in every case"
        parts.append(f"{_title(last)} {where} ({_tally(last)}).")
    return parts


def _remainder(rule: Rule) -> str:
    """Who falls to the last clause, by name where a single field of categories decides."""
    seen = {
        name: [v for v in field["values"] if v not in named_values(rule["clauses"], name)]
        for name, field in rule["fields"].items()
        if "values" in field
    }
    known = [
        f"{label(name)} is {listed(values)}"
        for name, values in seen.items()
        if 0 < len(values) <= MAX_LISTED
    ]
    if known and len(rule["fields"]) == 1:
        return f"when {known[0]}"
    plain_and = len(rule["clauses"]) == 2 and "of" not in rule["clauses"][0]["when"][0]
    return f"otherwise, as when {', or '.join(known)}" if known and plain_and else "otherwise"


def _gaps(rule: Rule) -> str:
    gaps = []
    for each in simple_conditions(rule["clauses"]):
        if "not_at" in each:
            low, high = sorted(number for key, number in each.items() if key != "field")
            if high - low != 1 or low != int(low):
                span = f"between {spell_number(low)} and {spell_number(high)}"
                gaps.append(f"{label(each['field'])} {span}")
    return f"The cases leave {listed(list(dict.fromkeys(gaps)), 'and')} open." if gaps else ""


def _others(rule: Rule) -> str:
    names = [label(name) for name, field in rule["fields"].items() if "values" in field]
    refusal = refusal_among([each["outcome"] for each in rule["clauses"]])
    if otherwise := rule["otherwise"]:
        who = (
            f"other {_plural(names[0])}" if len(rule["fields"]) == len(names) == 1 else "all others"
        )
        verdict = "are not eligible" if refusal_among([otherwise]) else f"get {otherwise}"
        return f"By stated policy, {who} {verdict}."
    if rule["basis"] == "stated":
        return "The policy says nothing of other cases."
    if not names:
        return "No case shows anyone else qualifying." if refusal and rule["fields"] else ""
    other = f"any other {listed(names) if len(names) <= 3 else 'value'}"
    if refusal:
        return f"No case shows anyone else qualifying: for {other}, promise nothing."
    return f"No case shows the outcome for {other}."


def _to_ask(rule: Rule) -> str:
    questions = [each["question"] for each in rule["fields"].values() if each["question"]]
    return f"To apply it, find out: {' '.join(questions)}" if questions else ""


def _evidence(rule: Rule) -> str:
    cases = counted(rule["total"], "case")
    if rule["users"]:
        cases += f" from {counted(rule['users'], 'user')}"
    if rule["basis"] == "stated":
        parts = [f"Checked against {cases}." if rule["total"] else ""]
    else:
        is_thin = rule["total"] < THIN
        parts = [f"The evidence is thin: only {cases}." if is_thin else f"It rests on {cases}."]
    if rule["since"]:
        parts.append(f"The policy changed: this holds since {rule['since']}.")
    if rule["until"]:
        parts.append(f"It was superseded on {rule['until']}.")
    parts.append("An operator pinned it." if rule["basis"] == "pinned" else "")
    if rule["accuracy"] is not None:
        parts.append(f"A model read the cases, at least {rule['accuracy']:.0%} right by labels.")
    elif rule["read_by_model"] and rule["total"] and not rule["unchecked"]:
        parts.append("A model read the cases.")
    parts.append("This study was discovered, not declared." if rule["discovered"] else "")
    return " ".join(filter(None, parts))


def _title(clause: Clause) -> str:
    outcome: str = label(clause["outcome"])
    return outcome[:1].upper() + outcome[1:]


def _tally(clause: Clause) -> str:
    against = clause["counterexamples"]
    return counted(clause["support"], "case") + (
        f", {counted(against, 'counterexample')}" if against else ""
    )


def _plural(name: str) -> str:
    from lemminflect import getInflection

    *before, last = name.split()
    return " ".join([*before, *(getInflection(last, "NNS") or [last])[:1]])
