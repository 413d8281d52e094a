"""Playing and judging all cases side by side, so that they share each round of requests."""

from collections.abc import Sequence
from dataclasses import dataclass

from distill.evaluate.agent import Exchange, Staging, Unanswered
from distill.evaluate.cases import Case
from distill.evaluate.judge import judge
from distill.evaluate.outcome import Outcome, names_of
from distill.evaluate.systems import System
from distill.memory import Memory
from distill.models.analyst import Analyst, Pending
from distill.serve.tools import describe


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
    """Add the judged measures to each outcome. A case that has to wait is replayed from its start."""
    analyst.step = "evaluate"
    analyst.start()
    waiting = [each for each in trials if each[1].case.essential_points]
    while True:
        playing, waiting = waiting, []
        for system, outcome in playing:
            record = records[outcome.case.id]
            try:
                _play(
                    Exchange(outcome.case, system, analyst, staging, record.today), record, outcome
                )
            except Pending:
                waiting.append((system, outcome))
        if not waiting or not analyst.flush():
            break
    reason = analyst.finish()
    if waiting:
        raise Paused(f"{len(waiting)} answers are not judged yet. {reason or ''}".strip())


def _play(exchange: Exchange, record: Record, outcome: Outcome) -> None:
    try:
        exchange.play()
        grade = judge(exchange, record.evidence)
    except Unanswered as reason:
        outcome.measures |= {"score": 0, "passed": 0}
        outcome.faults.append(f"the model gave no usable reply ({reason})")
        return
    outcome.transcript = exchange.turns
    outcome.measures |= {"score": grade.score, "passed": float(grade.passed)}
    outcome.faults += grade.faults
    if exchange.is_dialogue and exchange.system.tools(exchange.case):
        outcome.measures["tool_use"], faults = exchange.tool_use()
        outcome.faults += faults
