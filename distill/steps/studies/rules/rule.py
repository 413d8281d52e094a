"""A study's rule memories: the one that is served, and those that it superseded."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from distill.conditions import Clause
from distill.config.studies import OUTCOME
from distill.journal import Entry
from distill.memory import Memory, memory_id
from distill.steps.studies.cases import Cases, StudyError
from distill.steps.studies.labels.checks import is_read_by_model, sample_of
from distill.steps.studies.labels.estimates import accuracy_of
from distill.steps.studies.rules.checking import check, fields_of, named_values
from distill.steps.studies.rules.eras import Era, learn_eras
from distill.steps.studies.rules.policy import as_spelled, listed_clauses, stated_clauses
from distill.steps.studies.rules.standing import Standing, same_rule
from distill.steps.studies.rules.votes import voting_rows
from distill.steps.studies.rules.wording import rule_text
from distill.times import EARLIEST, in_utc, to_iso
from distill.wording import counted, listed

HELD_BACK = "held back"
_KEYS = "can I get, do I qualify, who is eligible, am I allowed, will you, policy, conditions"


@dataclass
class Ruling:
    state: str
    """One of "served", "pinned", "blocked", "draft", "in review" and "held back"."""
    memories: list[Memory] = field(default_factory=list)
    waiting: Memory | None = None
    """What the cases show now, where that is not what is served."""
    against: list[int] = field(default_factory=list)
    """The rows that contradict the rule."""


def rule_on(cases: Cases, journal: Sequence[Entry], min_users: int, notes: list[str]) -> Ruling:
    if OUTCOME not in cases.columns:
        raise StudyError("it has no rule, because its outcome is left out")
    standing = Standing.of(cases, journal, notes)
    if standing.blocked:
        return Ruling("blocked")
    if cases.held_back and not (cases.study.clauses or standing.pinned):
        return Ruling(HELD_BACK)
    try:
        *past, era = _eras(cases, min_users)
    except StudyError as error:
        if not standing.pinned:
            raise
        notes.append(str(error))
        past, era = [], Era(None, standing.pinned)
    writer = Writer(cases, min_users if cases.discovered and cases.owner is None else 1)
    state, served = _choose(writer, era, standing)
    ruling = Ruling(state)
    if served is not era.clauses:
        ruling.waiting = writer.memory(era)
    elif not (cases.study.review or cases.discovered):
        ends = [each.start for each in [*past, era][1:]]
        ruling.memories += map(writer.memory, past, ends)
    if served is not None:
        shown = era if served is era.clauses else Era(None, served)
        ruling.memories.append(writer.memory(shown, is_pinned=state == "pinned"))
        rows = writer.rows(shown.start, None)
        ruling.against = [rows[each] for each in check(served, cases.take(rows)).against]
    notes += _advice(ruling, cases)
    return ruling


def _eras(cases: Cases, min_users: int) -> list[Era]:
    if cases.study.clauses:
        return [Era(None, stated_clauses(cases))]
    rows = sorted(voting_rows(cases), key=lambda row: cases.origins[row].at or EARLIEST)
    votes, otherwise = cases.take(rows), _otherwise(cases)
    outcomes = set(votes.columns[OUTCOME])
    if not outcomes:
        raise StudyError(
            "it has no rule, because no case clearly shows both a field and an outcome"
        )
    if not (cases.owner or cases.study.table) and votes.users() < min_users:
        raise StudyError(
            f"it has no rule, because its decided cases come from {counted(votes.users(), 'user')} "
            f"and a shared rule needs {min_users}"
        )
    if len(outcomes) > 1:
        return learn_eras(votes, otherwise, min_users)
    if otherwise and otherwise not in outcomes and (clauses := listed_clauses(votes, otherwise)):
        return [Era(None, clauses)]
    raise StudyError("it has no rule, because its cases show one outcome only")


def _otherwise(cases: Cases) -> str | None:
    return cases.study.otherwise and as_spelled(cases, OUTCOME, cases.study.otherwise)


def _choose(writer: "Writer", era: Era, standing: Standing) -> tuple[str, list[Clause] | None]:
    """The rule's state, and the clauses to serve."""
    if standing.pinned:
        return "pinned", era.clauses if same_rule(standing.pinned, era.clauses) else standing.pinned
    if not writer.cases.study.clauses and _misread(writer.cases, era.clauses):
        return HELD_BACK, None
    if standing.approved is not None and same_rule(standing.approved, era.clauses):
        return "served", era.clauses
    if writer.cases.study.review:
        return "in review", standing.approved
    if writer.cases.discovered and writer.is_thin(era):
        return "draft", standing.approved
    return "served", era.clauses


def _accuracies(cases: Cases, clauses: Sequence[Clause]) -> dict[str, float | None]:
    """Of what a model read and the clauses rest on. None where nobody has checked it."""
    names = (name for name in [*fields_of(clauses), OUTCOME] if is_read_by_model(cases, name))
    return {name: accuracy_of(sample_of(cases, name)) for name in names}


def _misread(cases: Cases, clauses: Sequence[Clause]) -> dict[str, float]:
    measured = _accuracies(cases, clauses).items()
    return {n: each for n, each in measured if each is not None and each < cases.study.min_accuracy}


def _advice(ruling: Ruling, cases: Cases) -> list[str]:
    notes, study = [], cases.study
    if ruling.state == "in review":
        notes.append("a new or changed rule waits for `distill rules approve`")
    elif ruling.state == "draft":
        notes.append("its rule is a draft, with too few users behind it: see `distill rules`")
    elif ruling.state == HELD_BACK and ruling.waiting:
        misread = _misread(cases, ruling.waiting.data["clauses"]).items()
        found = listed([f"{name!r} is read {share:.0%} right" for name, share in misread], "and")
        notes.append(
            f"its rule is held back: {found}, and `min_accuracy` is {study.min_accuracy:g}. "
            f"Label more with `distill review {study.name}`"
        )
    elif ruling.waiting:
        notes.append("its cases now show another rule than the pinned one: see `distill rules`")
    if ruling.against and (study.clauses or study.otherwise):
        violations = counted(len(ruling.against), "violation")
        notes.append(f"{violations} of stated policy: see `distill cases {study.name} --against`")
    return notes


@dataclass(frozen=True)
class Writer:
    cases: Cases
    min_users: int
    """How many people must stand behind a value for it to be named."""

    def rows(self, start: datetime | None, end: datetime | None) -> list[int]:
        """The decided cases of a period."""
        outcomes = self.cases.columns[OUTCOME]
        return [
            row
            for row, each in enumerate(self.cases.origins)
            if outcomes[row] is not None
            and (start is None or (each.at or EARLIEST) >= start)
            and (end is None or (each.at or EARLIEST) < end)
        ]

    def is_thin(self, era: Era) -> bool:
        cases = self.cases.take(self.rows(era.start, None))
        checked, everyone = check(era.clauses, cases), range(len(cases))
        return (
            not era.clauses
            or any(each["users"] < self.min_users for each in checked.clauses)
            or any(
                named_values(era.clauses, n) - cases.common_values(n, everyone, self.min_users)
                for n in fields_of(era.clauses)
            )
        )

    def memory(self, era: Era, end: datetime | None = None, *, is_pinned: bool = False) -> Memory:
        cases, study = self.cases.take(self.rows(era.start, end)), self.cases.study
        checked = check(era.clauses, cases, self.min_users)
        own = cases.take([row for row, each in enumerate(cases.origins) if not each.primed])
        measured = list(_accuracies(self.cases, era.clauses).values())
        data: dict[str, Any] = own.provenance() | {
            "clauses": checked.clauses,
            "fields": checked.fields,
            "basis": "pinned" if is_pinned else "stated" if study.clauses else "learned",
            "otherwise": _otherwise(self.cases),
            "total": len(own),
            "outcomes": dict(Counter(sorted(map(str, own.columns[OUTCOME]))).most_common()),
            "since": era.start and era.start.date().isoformat(),
            "until": end and end.date().isoformat(),
            "read_by_model": any(each.question for each in study.columns.values()),
            "unchecked": None in measured and bool(own) and not study.clauses,
            "accuracy": None if None in measured else min(filter(None, measured), default=None),
            "keys": [_KEYS],
        }
        return Memory(
            id=memory_id("rule", cases.owner, study.name, *([to_iso(in_utc(end))] if end else [])),
            kind="rule",
            user=cases.owner,
            text=rule_text(data, cases.subject(OUTCOME)),
            status="superseded" if end else "active",
            valid_from=min((each.at for each in cases.origins if each.at), default=None),
            valid_to=end,
            sources=own.sources(OUTCOME),
            data=data,
        )
