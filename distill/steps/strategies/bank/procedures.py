"""Procedures: the steps and checks around a tool that mattered in the runs that succeeded.

Only runs that used the tool are compared, so a run that did little, or handed over, is no model.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from distill.steps.strategies.bank.contrasts import decisive_arguments
from distill.steps.strategies.bank.odds import chance_of_so_few
from distill.steps.strategies.bank.strategy import Experience, Sighting, Strategy, common, listed
from distill.steps.strategies.runs import Run
from distill.text.tool_use.tool_names import in_words, role_of

MOST = 0.6
SOME = 0.25
A_FEW = 0.15
NEARLY_ALL = 0.8
BY_CHANCE = 0.05
MAX_CANDIDATES = 8

Habit = Callable[[Run], bool]


class Step(NamedTuple):
    text: str
    followed: Habit
    tools: Sequence[str] = ()


def find_procedures(experience: Experience) -> list[Strategy]:
    """One for each tool. Tools that call for the same steps share theirs."""
    found: dict[str, Strategy] = {}
    for tool, runs in experience.by_tool.items():
        callers = [run for run in runs if run.calls_to(tool)]
        if role_of(tool) in ("lookup", "action") and (new := _procedure(tool, callers, experience)):
            found[new.advice] = _joined(found[new.advice], new) if new.advice in found else new
    return list(found.values())


def _procedure(tool: str, callers: list[Run], experience: Experience) -> Strategy | None:
    successes = [run for run in callers if run.succeeded]
    if not experience.is_enough(successes):
        return None
    steps = [
        step
        for step in _candidates(tool, successes, experience)
        if experience.is_enough([run for run in successes if step.followed(run)])
        and not _is_contradicted(tool, step.followed, experience)
    ]
    followers = [run for run in callers if all(step.followed(run) for step in steps)]
    support = [run for run in followers if run.succeeded]
    if not steps or not experience.is_enough(support):
        return None
    return Strategy(
        basis="procedure",
        anchor=(tool,),
        polarity="do",
        title=_title([tool]),
        when=f"a request calls for `{tool}`",
        advice="; ".join(step.text for step in steps) + ".",
        tools=list(dict.fromkeys([tool, *(name for step in steps for name in step.tools)])),
        support=[Sighting(run, run.calls_to(tool)[0].message) for run in support],
        counted=followers,
        keys=[in_words(tool)],
        details={"for": [tool]},
    )


def _candidates(tool: str, successes: list[Run], experience: Experience) -> Iterator[Step]:
    calls = [run.calls_to(tool)[0] for run in successes]
    inspected = common([call.lookups for call in calls], MOST, 1)
    first = [
        other
        for other in common([_before(tool, run) for run in successes], MOST, MAX_CANDIDATES)
        if other in inspected
        or _made_a_difference(tool, other, partial(_is_before, [other], tool), experience)
    ]
    if first:
        yield Step(f"first call {listed(first, 'and')}", partial(_is_before, first, tool), first)
    yield from _sourcing(tool, successes, experience)
    if names := decisive_arguments(tool, experience):
        text = f"check {listed(names, 'and')} against the request, as failed attempts erred there"
        yield Step(text, lambda run: True)
    if sum(call.confirmed for call in calls) >= MOST * len(calls):
        text = "tell the user what you are about to do, and wait for a yes"
        yield Step(text, lambda run: run.calls_to(tool)[0].confirmed)
    if role_of(tool) == "action":
        for other in common([_after(tool, run) for run in successes], MOST, MAX_CANDIDATES):
            habit = partial(_is_after, other, tool)
            if _made_a_difference(tool, other, habit, experience):
                yield Step(f"afterwards call `{other}`", habit, [other])


def _sourcing(tool: str, successes: list[Run], experience: Experience) -> Iterator[Step]:
    """Which look-up gives each argument its value."""
    calls = [(run, run.calls_to(tool)[0].sources) for run in successes]
    arguments: dict[tuple[tuple[str, ...], bool], list[str]] = {}
    for name in sorted(experience.agreed_names(calls, MOST, MAX_CANDIDATES)):
        shown = [(run, each) for run, given in calls if (each := given.get(name))]
        sources = tuple(
            sorted(each for each in experience.agreed_names(shown, A_FEW) if each != tool)
        )
        always = role_of(tool) == "action" and len(shown) >= NEARLY_ALL * len(calls)
        if sources and len(shown) >= SOME * len(calls):
            arguments.setdefault((sources, always), []).append(name)
    for (sources, always), names in arguments.items():
        what, whence = listed(names, "and"), listed(sources)
        if always:
            text = f"do not guess {what}, which {whence} gives"
        else:
            text = f"{what}, if not given, may be in the result of {whence}"
        yield Step(text, partial(_had_source, tool, names[0], sources, always), sources)


def _had_source(tool: str, name: str, sources: Sequence[str], always: bool, run: Run) -> bool:
    shown = run.calls_to(tool)[0].sources.get(name)
    return bool({*sources} & {*(shown or ())}) or (not always and shown == [])


def _title(tools: Sequence[str]) -> str:
    what = "checklist" if role_of(tools[0]) == "action" else "inputs"
    return f"{', '.join(map(in_words, tools)).capitalize()}: {what}"


def _before(tool: str, run: Run) -> list[str]:
    tools = [call.tool for call in run.calls if role_of(call.tool) in ("lookup", "action")]
    return tools[: tools.index(tool)]


def _after(tool: str, run: Run) -> list[str]:
    tools = [call.tool for call in reversed(run.calls)]
    return [each for each in tools[: tools.index(tool)] if role_of(each) in ("lookup", "action")]


def _is_before(others: Sequence[str], tool: str, run: Run) -> bool:
    return set(others) <= set(_before(tool, run))


def _is_after(other: str, tool: str, run: Run) -> bool:
    return other in _after(tool, run)


def _made_a_difference(tool: str, other: str, habit: Habit, experience: Experience) -> bool:
    """Between attempts at one task, or else, for a look-up, among all runs that used the tool.

    Across tasks, an action that goes with success may just be part of the easier requests.
    """
    helped, hurt = experience.lean(tool, habit)
    if helped >= 2 and helped >= 3 * hurt:
        return True
    if role_of(other) != "lookup":
        return False
    callers = [run for run in experience.by_tool[tool] if run.calls_to(tool)]
    judged = [(habit(run), run.succeeded) for run in callers if run.outcome != "unknown"]
    without, with_it = ([won for did, won in judged if did == side] for side in (False, True))
    return chance_of_so_few(without, with_it) < BY_CHANCE


def _is_contradicted(tool: str, habit: Habit, experience: Experience) -> bool:
    helped, hurt = experience.lean(tool, habit)
    return hurt >= 3 and hurt > 2 * helped


def _joined(first: Strategy, second: Strategy) -> Strategy:
    tools = first.details["for"] + second.details["for"]
    counted = {id(run): run for run in first.counted + second.counted}
    return replace(
        first,
        title=_title(tools),
        when=f"a request calls for {listed(tools)}",
        tools=list(dict.fromkeys(tools + first.tools)),
        support=first.support + second.support,
        counted=sorted(counted.values(), key=lambda run: run.order),
        keys=first.keys + second.keys,
        details={"for": tools},
    )
