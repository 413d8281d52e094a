"""How a run ended, as its log records it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from distill.analysts.jobs.judge_run import Outcome
from distill.config.strategies import StrategySettings
from distill.conversation import Conversation
from distill.steps.strategies.runs import JudgedBy

_SUCCESS = re.compile(
    r"succe(ss(ful)?|eded)|pass(ed)?|ok|true|yes|(re)?solved|completed?|done|correct|good|won"
    r"|positive|(thumbs?)?up(voted?)?|liked?|helpful|satisfied|accepted|chosen|fixed|👍|✅|成功"
)
_FAILURE = re.compile(
    r"fail(ure|ed)?|error(ed)?|false|no|un(resolved|solved|successful|helpful|satisfied)|wrong|bad"
    r"|not(ok|(re)?solved|completed|helpful|satisfied)|in(correct|complete)|negative|lost|rejected"
    r"|(thumbs?)?down(voted?)?|dis(liked?|satisfied)|time(d)?out|abandoned|aborted|👎|❌|失败"
)
_NUMBER = re.compile(r"([+-]?\d{1,6}(?:[.,]\d+)?) *(?:(%|stars?)|(?:/|out of) *(\d{1,3}))?")
_OUTCOME_KEYS = ("outcome", "success", "passed", "resolved", "reward")
_FEEDBACK_KEYS = ("feedback", "userfeedback", "feedbackrating", "thumbs", "thumbsup", "vote")
_RATING_KEYS = ("rating", "userrating", "stars", "csat")
_INNER_KEYS = ("value", "rating", "score", "type")
FIVE_STARS = 5
GOOD_SHARE, BAD_SHARE = 0.75, 0.4


class Verdict(NamedTuple):
    outcome: Outcome
    judged_by: JudgedBy


def recorded_verdict(conversation: Conversation, settings: StrategySettings) -> Verdict | None:
    """The run's outcome, else its feedback, else the last feedback on one of its messages."""
    for value, key, judged_by in _candidates(conversation):
        top = settings.top_rating or (FIVE_STARS if key in _RATING_KEYS else None)
        if (outcome := read_outcome(value, settings, top)) != "unknown":
            return Verdict(outcome, judged_by)
    return None


def read_outcome(value: object, settings: StrategySettings, top: float | None = None) -> Outcome:
    """What a word, a reward or a rating out of `top` says. A middling rating says nothing."""
    if isinstance(value, dict):
        inner = next((key for key in _INNER_KEYS if key in value), "")
        value, top = value.get(inner), top or (FIVE_STARS if inner in _RATING_KEYS else None)
    text = str(value).strip().casefold()[:100]
    if text in {each.casefold() for each in settings.success}:
        return "success"
    if text in {each.casefold() for each in settings.failure}:
        return "failure"
    if number := _NUMBER.fullmatch(text):
        unit = 100 if number[2] == "%" else FIVE_STARS if number[2] else None
        return _graded(float(number[1].replace(",", ".")), int(number[3] or 0) or unit or top)
    word = re.sub(r"[\s_.!:\ufe0f\U0001f3fb-\U0001f3ff-]", "", text)
    if _SUCCESS.fullmatch(word):
        return "success"
    return "failure" if _FAILURE.fullmatch(word) else "unknown"


def bare_number(outcome: str | None) -> float | None:
    number = _NUMBER.fullmatch((outcome or "").strip())
    return float(number[1].replace(",", ".")) if number and number.lastindex == 1 else None


def plain_keys(metadata: dict[str, Any]) -> dict[str, Any]:
    """The same under one spelling of "task_id", "taskId" and "Task ID"."""
    return {re.sub(r"[\W_]", "", key).casefold(): value for key, value in metadata.items()}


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
    yield from ((overall[key], key, "outcome") for key in _OUTCOME_KEYS if key in overall)
    replies = [m.metadata for m in reversed(conversation.messages) if m.role != "tool"]
    for metadata in (overall, *map(plain_keys, filter(None, replies))):
        keys = (key for key in _FEEDBACK_KEYS + _RATING_KEYS if key in metadata)
        yield from ((metadata[key], key, "feedback") for key in keys)
