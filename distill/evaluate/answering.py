"""Playing and judging all cases side by side, so that they share each round of requests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from distill.analysts.analyst import Analyst, Pending
from distill.evaluate.agent import Exchange, Staging, Unanswered
from distill.evaluate.cases import Case
from distill.evaluate.judge import judge
from distill.evaluate.outcome import Outcome, names_of
from distill.evaluate.systems import System
from distill.memory import Memory
from distill.serve.tools import describe

Item = TypeVar("Item")


class Paused(Exception):
    """The work waits for a batch or stands at a cap. The same command resumes it."""


@dataclass(frozen=True)
class Record:
    """What is known of a case, whichever system answers it."""

    today: str | None
    evidence: list[str]

    @classmethod
    def of(cls, case: Case, passages: Sequence[Memory]) -> "Record":
        latest = max((each.valid_from for each in passages if each.valid_from), default=None)
        now, wanted = case.now or latest, set(case.evidence)
        cited = [each for each in passages if wanted.intersection(names_of(each.sources[0]))]
        return cls(now.date().isoformat() if now else None, [*map(describe, cited)])


def answer_all(
    analyst: Analyst,
    trials: Sequence[tuple[System, Outcome]],
    records: dict[str, Record],
    staging: Staging,
) -> None:
    """Add the judged measures to each outcome.

    Judging starts once all have answered, so no batch holds both a question and its rubric.
    """
    analyst.step = "evaluate"
    analyst.start()
    played: list[tuple[Exchange, Outcome]] = []

    def play(system: System, outcome: Outcome) -> None:
        exchange = Exchange(outcome.case, system, analyst, staging, records[outcome.case.id].today)
        exchange.play()
        played.append((exchange, outcome))

    def mark(exchange: Exchange, outcome: Outcome) -> None:
        grade = judge(exchange, records[outcome.case.id].evidence)
        outcome.transcript = exchange.turns
        outcome.measures |= {"score": grade.score, "passed": float(grade.passed)}
        outcome.faults = grade.faults + outcome.faults
        if exchange.is_dialogue and exchange.system.tools(exchange.case):
            outcome.measures["tool_use"], faults = exchange.tool_use()
            outcome.faults += faults

    judged = [each for each in trials if each[1].case.essential_points]
    waiting = _in_rounds(analyst, play, judged) or _in_rounds(analyst, mark, played)
    reason = analyst.finish()
    if waiting:
        raise Paused(f"Answers or verdicts still to come: {waiting}. {reason or ''}".strip())


def _in_rounds(
    analyst: Analyst, work: Callable[[Item, Outcome], None], waiting: list[tuple[Item, Outcome]]
) -> int:
    """Work that has to wait is done again from its start. Returns how much is still waiting."""
    while True:
        trying, waiting = waiting, []
        for item, outcome in trying:
            try:
                work(item, outcome)
            except Pending:
                waiting.append((item, outcome))
            except Unanswered as reason:
                outcome.measures |= {"score": 0, "passed": 0}
                outcome.faults.append(f"the model gave no usable reply ({reason})")
        if not waiting or not analyst.flush():
            return len(waiting)
