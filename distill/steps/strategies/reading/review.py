"""Choosing the attempts at a task that are worth a review, and checking its lessons."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from distill.analysts.jobs.review_runs import (
    Draft,
    Review,
)
from distill.conversation import Conversation
from distill.steps.strategies.reading.digest import template_of
from distill.steps.strategies.reading.exchanges import Exchange
from distill.steps.strategies.runs import Lesson, Run
from distill.text.english.conditions import bare_condition
from distill.text.english.privacy import identifiers
from distill.text.tool_use.echoes import find_echoes
from distill.text.tool_use.references import reference, tokens_in
from distill.text.tool_use.shell import without_program
from distill.text.tool_use.tool_names import role_of

MAX_ATTEMPTS = 3
MAX_LESSONS = 3
MAX_LESSON_CHARACTERS = 600
MIN_COPIED_WORDS = 5


class Attempt(NamedTuple):
    run: Run
    conversation: Conversation
    exchanges: list[Exchange]
    names: Collection[str]


def worth_reviewing(attempts: Sequence[Attempt]) -> tuple[Attempt, ...]:
    """The first success, the first failure and the first to meet each error, up to a few.

    Taking the first ones means that more attempts of the same kind cost nothing.
    """
    firsts: dict[str, int] = {}
    for n, each in enumerate(attempts):
        if each.run.outcome != "unknown":
            firsts.setdefault(each.run.outcome, n)
    for n, each in enumerate(attempts):
        for mistake in each.run.mistakes:
            firsts.setdefault(f"error {mistake.error}", n)
    chosen = [attempts[n] for n in sorted(list(dict.fromkeys(firsts.values()))[:MAX_ATTEMPTS])]
    return tuple(chosen) if any(each.exchanges for each in chosen) else ()


def checked_lessons(
    attempts: Sequence[Attempt], review: Review, dropped: Counter[str]
) -> Iterator[tuple[Run, Lesson]]:
    dropped.update("lesson_past_limit" for _ in review.lessons[MAX_LESSONS:])
    for draft in review.lessons[:MAX_LESSONS]:
        if fault := _fault(draft, attempts):
            dropped[fault] += 1
            continue
        attempt = attempts[draft.attempt - 1]
        failed = _failed_at(attempt, draft.message - 1)
        yield (
            attempt.run,
            Lesson(
                polarity="avoid" if failed else draft.polarity,
                title=" ".join(draft.title.split()).rstrip("."),
                when=bare_condition(draft.when),
                advice=" ".join(draft.advice.split()),
                tools=list(dict.fromkeys(draft.tools)),
                message=attempt.conversation.messages[draft.message - 1].id,
                error=template_of(failed, attempt.names) if failed else None,
            ),
        )


def _fault(draft: Draft, attempts: Sequence[Attempt]) -> str | None:
    numbered: Mapping[int, Attempt] = dict(enumerate(attempts, 1))
    attempt = numbered.get(draft.attempt)
    if attempt is None or not 1 <= draft.message <= len(attempt.conversation.messages):
        return "lesson_cites_no_message"
    known = {without_program(tool) for each in attempts for tool in each.run.tools}
    if not draft.tools or not known.issuperset(draft.tools):
        return "lesson_names_unused_tool"
    parts = (draft.title, draft.when, draft.advice)
    if not all(map(str.strip, parts)) or sum(map(len, parts)) > MAX_LESSON_CHARACTERS:
        return "lesson_empty_or_long"
    if _is_particular(" ".join(parts), attempts, known):
        return "lesson_not_general"
    if draft.polarity == "do" and role_of(draft.tools[-1]) == "ending":
        return "lesson_advises_hand_over"
    wanted = "success" if draft.polarity == "do" else "failure"
    if attempt.run.outcome != wanted and not _failed_at(attempt, draft.message - 1):
        return "lesson_against_outcome"
    return None


def _failed_at(attempt: Attempt, position: int) -> Exchange | None:
    """The failed call that a message made or answered."""
    message = attempt.conversation.messages[position]
    failed = (each for each in attempt.exchanges if each.error is not None)
    return next(
        (each for each in failed if each.position == position or each.reply is message), None
    )


def _is_particular(text: str, attempts: Sequence[Attempt], tools: Collection[str]) -> bool:
    """Whether it holds a name, a figure, or a value that one of the calls was given."""
    exchanges = [exchange for each in attempts for exchange in each.exchanges]
    vocabulary = {*tools, *(name for each in exchanges for name, _ in each.leaves)}
    words = set(tokens_in(text)) - vocabulary
    values = {value for each in exchanges for _, value in each.leaves}
    particulars = {value for value in values if reference(value) or value.istitle()}
    particulars |= {word for value in particulars if len(value) < 40 for word in value.split()}
    particulars |= {name for each in attempts for name in each.names} | {attempts[0].run.user}
    has_figure = any(map(str.isdecimal, "".join(words)))
    prose = (value for value in values if len(value.split()) >= MIN_COPIED_WORDS)
    is_copied = any(any(find_echoes(text, value, MIN_COPIED_WORDS)) for value in prose)
    return (
        has_figure or is_copied or bool(words & particulars or identifiers(" ".join(sorted(words))))
    )
