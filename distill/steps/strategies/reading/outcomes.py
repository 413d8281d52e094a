"""How a run ended, as its log records it."""

from collections.abc import Iterator
from typing import NamedTuple

from distill.analysts.jobs.judge_run import Outcome
from distill.config.strategies import StrategySettings
from distill.conversation import Conversation
from distill.steps.strategies.runs import JudgedBy
from distill.text.english.outcomes import FIVE_STARS, read_grade, went_well
from distill.text.keys import plain_keys
from distill.text.tool_use.metadata_keys import FEEDBACK_KEYS, INNER_KEYS, OUTCOME_KEYS, RATING_KEYS

GOOD_SHARE, BAD_SHARE = 0.75, 0.4


class Verdict(NamedTuple):
    outcome: Outcome
    judged_by: JudgedBy


def recorded_verdict(conversation: Conversation, settings: StrategySettings) -> Verdict | None:
    """The run's outcome, else its feedback, else the last feedback on one of its messages."""
    for value, key, judged_by in _candidates(conversation):
        top = settings.top_rating or (FIVE_STARS if key in RATING_KEYS else None)
        if (outcome := read_outcome(value, settings, top)) != "unknown":
            return Verdict(outcome, judged_by)
    return None


def read_outcome(value: object, settings: StrategySettings, top: float | None = None) -> Outcome:
    """What a word, a reward or a rating out of `top` says. A middling rating says nothing."""
    if isinstance(value, dict):
        inner = next((key for key in INNER_KEYS if key in value), "")
        value, top = value.get(inner), top or (FIVE_STARS if inner in RATING_KEYS else None)
    text = str(value).strip().casefold()[:100]
    if text in {each.casefold() for each in settings.success}:
        return "success"
    if text in {each.casefold() for each in settings.failure}:
        return "failure"
    if grade := read_grade(text):
        return _graded(grade.points, grade.top or top)
    verdict = went_well(text)
    return "unknown" if verdict is None else "success" if verdict else "failure"


def bare_number(outcome: str | None) -> float | None:
    grade = read_grade(outcome or "")
    return grade.points if grade and grade.top is None else None


def _graded(grade: float, top: float | None) -> Outcome:
    top = top or (1 if grade <= 1 else FIVE_STARS)
    if grade > top:
        return "unknown"
    if grade >= GOOD_SHARE * top:
        return "success"
    return "failure" if grade <= BAD_SHARE * top else "unknown"


def _candidates(conversation: Conversation) -> Iterator[tuple[object, str, JudgedBy]]:
    if conversation.outcome:
        yield conversation.outcome, "outcome", "outcome"
    overall = plain_keys(conversation.metadata)
    yield from ((overall[key], key, "outcome") for key in OUTCOME_KEYS if key in overall)
    replies = [m.metadata for m in reversed(conversation.messages) if m.role != "tool"]
    for metadata in (overall, *map(plain_keys, filter(None, replies))):
        keys = (key for key in FEEDBACK_KEYS + RATING_KEYS if key in metadata)
        yield from ((metadata[key], key, "feedback") for key in keys)
