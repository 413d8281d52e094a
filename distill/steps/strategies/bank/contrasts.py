"""Where attempts at one task part, when some succeeded and some failed.

Comparing within a task keeps easy tasks from passing for good methods.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from distill.steps.strategies.bank.strategy import Experience, Sighting, Strategy, listed
from distill.steps.strategies.runs import Run
from distill.text.tool_use.tool_names import in_words, role_of

MIN_RATIO = 3
"""How many tasks must point one way for each that points the other."""
MOST = 0.6


class Fork(NamedTuple):
    """In one task, the runs on one side called a tool that none on the other side did."""

    callers: list[Run]
    others: list[Run]


def find_contrasts(experience: Experience) -> list[Strategy]:
    forks: dict[tuple[str, bool], list[Fork]] = defaultdict(list)
    for successes, failures in experience.attempts:
        for won, side, others in ((True, successes, failures), (False, failures, successes)):
            for tool in _used(side) - _used(others):
                forks[tool, won].append(Fork([run for run in side if run.calls_to(tool)], others))
    found = []
    for (tool, won), each in sorted(forks.items(), key=lambda entry: entry[0]):
        callers = [run for fork in each for run in fork.callers]
        # Handing over wins wherever doing nothing is right, and looking harms nothing.
        is_advisable = role_of(tool) == "action" or (won and role_of(tool) == "lookup")
        is_lopsided = len(each) >= MIN_RATIO * len(forks.get((tool, not won), ()))
        if is_advisable and is_lopsided and experience.is_enough(callers):
            found.append(_contrast(tool, won, each, experience))
    return found


def decisive_arguments(tool: str, experience: Experience) -> list[str]:
    """The arguments on which one user's successful attempts agreed and a failed one did not."""
    parted = defaultdict(list)
    for successes, failures in experience.attempts_by_tool.get(tool, ()):
        right = defaultdict[str, list[dict[str, set[str]]]](list)
        for run in successes:
            right[run.user] += [_values(tool, run)] if run.calls_to(tool) else []
        agreed = {user: _agreed(each) for user, each in right.items() if each}
        for run in failures:
            for name, values in _values(tool, run).items():
                if values - agreed.get(run.user, {}).get(name, values):
                    parted[name].append(run)
    return sorted(name for name, runs in parted.items() if experience.is_enough(runs))


def _values(tool: str, run: Run) -> dict[str, set[str]]:
    values = defaultdict(set)
    for call in run.calls_to(tool):
        for name, value in call.values.items():
            values[name].add(value)
    return values


def _agreed(runs: list[dict[str, set[str]]]) -> dict[str, set[str]]:
    return {k: v for k, v in runs[0].items() if all(each.get(k) == v for each in runs)}


def _used(runs: Sequence[Run]) -> set[str]:
    return {call.tool for run in runs for call in run.calls}


def _contrast(tool: str, won: bool, forks: list[Fork], experience: Experience) -> Strategy:
    steps = [(fork.callers[0], _last_common_step(tool, fork, won)) for fork in forks]
    last = experience.agreed_names(steps, MOST, 1)
    if won:
        title = "do not leave it out"
        when = f"you have called {listed(last)}" if last else f"a request may call for `{tool}`"
        allowed = " if it is asked for and allowed" if role_of(tool) == "action" else ""
        advice = (
            f"call `{tool}` before you finish{allowed}. On some tasks, attempts that left it out "
            "failed, and those that made the call succeeded."
        )
    else:
        title, when = "check that it is called for", f"about to call `{tool}`"
        seen = f" against the result of {listed(last)}" if last else ""
        advice = (
            f"check{seen} that it is allowed and that the user wants exactly this. On some "
            "tasks, attempts that made this call failed, and those that held back succeeded."
        )
    callers = [run for fork in forks for run in fork.callers]
    return Strategy(
        basis="contrast",
        anchor=(tool, "called" if won else "held back"),
        polarity="do" if won else "avoid",
        title=f"{in_words(tool).capitalize()}: {title}",
        when=when,
        advice=advice,
        tools=[tool, *last],
        support=[Sighting(run, run.calls_to(tool)[0].message) for run in callers],
        counted=[run for run in experience.by_tool[tool] if run.calls_to(tool)],
        keys=[in_words(tool)],
        details={"tasks": len(forks)},
    )


def _last_common_step(tool: str, fork: Fork, won: bool) -> list[str]:
    """The call after which the two sides went their own ways. A warning wants a look-up."""
    call, theirs = fork.callers[0].calls_to(tool)[0], _used(fork.others)
    tools = [each.tool for each in fork.callers[0].calls]
    earlier = (not won and call.lookups) or tools[: tools.index(tool)]
    roles = ("lookup", "action") if won else ("lookup",)
    return [each for each in earlier if each in theirs and role_of(each) in roles][-1:]
