"""Strategies from the lessons that a chat model wrote, once enough runs teach the same."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from distill.models.embedder import Embedder
from distill.steps.strategies.bank.strategy import Experience, Sighting, Strategy
from distill.steps.strategies.grouping import group_alike
from distill.steps.strategies.runs import Lesson, Run
from distill.text.tool_use.error_templates import error_words
from distill.text.tool_use.shell import without_program

SAME_LESSON = 0.7
SAME_STRATEGY = 0.85


class Taught(NamedTuple):
    run: Run
    lesson: Lesson


class Agreement(NamedTuple):
    """Lessons that say the same, and the most typical one whose words are all shared."""

    typical: Lesson
    members: list[Taught]


def with_lessons(found: list[Strategy], experience: Experience, embed: Embedder) -> list[Strategy]:
    """A lesson on an error explains its warning. Any other is a strategy, and replaces a twin."""
    agreements = _agreements(experience, embed)
    if not agreements:
        return found
    explained = {
        error_words(a.typical.error): a.typical for a in reversed(agreements) if a.typical.error
    }
    found = [_explained(each, explained) for each in found]
    written = [_strategy(each, experience) for each in agreements if not each.typical.error]
    both = written + found

    def repeats(first: int, other: int, likeness: float) -> bool:
        one, two = both[first], both[other]
        return one.basis == "lesson" and two.basis != "error" and one.polarity == two.polarity

    vectors = embed([each.text for each in both], [min(each.users) for each in both])
    return [both[group[0]] for group in group_alike(vectors, SAME_STRATEGY, repeats)]


def _agreements(experience: Experience, embed: Embedder) -> list[Agreement]:
    """The best supported first."""
    taught = [Taught(run, lesson) for run in experience.runs for lesson in run.lessons]
    if not taught:
        return []

    def agrees(first: int, other: int, likeness: float) -> bool:
        one, two = taught[first].lesson, taught[other].lesson
        same_error = error_words(one.error or "") == error_words(two.error or "")
        return one.polarity == two.polarity and same_error and bool({*one.tools} & {*two.tools})

    texts = [f"{each.lesson.title}. {each.lesson.advice}" for each in taught]
    vectors = embed(texts, [each.run.user for each in taught])
    found = []
    for rows in sorted(group_alike(vectors, SAME_LESSON, agrees), key=len, reverse=True):
        members = [taught[row] for row in rows]
        if len({each.run.user for each in members}) >= experience.min_users:
            likeness = (vectors[rows] @ vectors[rows].mean(axis=0)).round(4)
            lessons = (members[n].lesson for n in (-likeness).argsort(kind="stable"))
            if typical := next((each for each in lessons if _may_say(each, experience)), None):
                found.append(Agreement(typical, members))
    return found


def _may_say(lesson: Lesson, experience: Experience) -> bool:
    return experience.may_say(" ".join([lesson.title, lesson.when, lesson.advice, *lesson.tools]))


def _explained(strategy: Strategy, lessons: dict[tuple[str, ...], Lesson]) -> Strategy:
    lesson = (
        lessons.get(error_words(strategy.details["error"])) if strategy.basis == "error" else None
    )
    if lesson is None or set(lesson.tools).isdisjoint(map(without_program, strategy.tools)):
        return strategy
    return replace(strategy, advice=_lowered(lesson.advice))


def _strategy(agreement: Agreement, experience: Experience) -> Strategy:
    lesson, first = agreement.typical, agreement.members[0]
    nth = str(first.run.lessons.index(first.lesson))
    taught = {id(each.run) for each in agreement.members}
    counted = [r for r in experience.runs if id(r) not in taught and _used_all(r, lesson.tools)]
    counted += {id(each.run): each.run for each in agreement.members}.values()
    return Strategy(
        basis="lesson",
        anchor=(first.run.user, first.run.conversation, first.lesson.message, nth),
        polarity=lesson.polarity,
        title=lesson.title,
        when=_lowered(lesson.when),
        advice=_lowered(lesson.advice),
        tools=lesson.tools,
        support=[Sighting(each.run, each.lesson.message) for each in agreement.members],
        counted=sorted(counted, key=lambda run: run.order),
        keys=[lesson.when],
    )


def _used_all(run: Run, tools: Sequence[str]) -> bool:
    return set(tools) <= set(map(without_program, run.tools))


def _lowered(text: str) -> str:
    """For the middle of a sentence. An acronym keeps its capitals."""
    return text[0].lower() + text[1:] if text[1:2].islower() or text[1:2] == " " else text
