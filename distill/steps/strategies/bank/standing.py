"""How a strategy has held up: against later runs, and in the runs that were given it."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from distill.steps.strategies.bank.odds import chance_of_so_few
from distill.steps.strategies.bank.strategy import Experience, Strategy
from distill.steps.strategies.runs import Run

BY_CHANCE = 0.005
COLLAPSE = 0.25
"""A strategy is retired once it holds at most this share as often as it did."""
QUIET = timedelta(days=7)
"""How long an error must stay away before its warning is retired."""
MAX_CUTS = 20
PRIOR_RUNS = 4
"""Feedback from this many runs counts as much as what was expected beforehand."""


class Standing(NamedTuple):
    importance: float
    given: list[Run]
    """The judged runs whose agent had been given the strategy."""
    retired_at: datetime | None = None
    retired_for: str | None = None


class Trial(NamedTuple):
    run: Run
    held: bool


def standing_of(
    strategy: Strategy, ids: Collection[str], given: list[Run], experience: Experience
) -> Standing:
    """`ids` are those that it may have been published under; `given`, the runs that name one."""
    relevant = experience.calling(
        strategy.tools[:1] if strategy.basis != "error" else strategy.tools
    )
    trials = _trials(strategy, relevant, ids)
    held = (sum(each.held for each in trials) + 1) / (len(trials) + 2)
    importance = 0.3 + 0.5 * held * len(strategy.users) / (len(strategy.users) + 2)

    given = [run for run in given if run.outcome != "unknown"]
    unaided = [
        r.succeeded for r in relevant if r.outcome != "unknown" and not set(r.given) & {*ids}
    ]
    aided = [run.succeeded for run in given]
    expected = (sum(unaided) + 1) / (len(unaided) + 2)
    importance += (sum(aided) + PRIOR_RUNS * expected) / (len(aided) + PRIOR_RUNS) - expected
    importance = round(min(1.0, max(0.05, importance)), 3)

    if at := _contradicted_since(trials, strategy.basis == "error"):
        return Standing(importance, given, at, "later runs contradict it")
    if chance_of_so_few(aided, unaided) < BY_CHANCE and sum(aided) <= COLLAPSE * expected * len(
        aided
    ):
        return Standing(importance, given, given[-1].at, "runs that were given it failed")
    return Standing(importance, given)


def _trials(strategy: Strategy, relevant: list[Run], ids: Collection[str]) -> list[Trial]:
    """Each chance that the strategy had to prove right.

    A run that heeded a warning and did well is no evidence against the warning.
    """
    if strategy.basis == "error":
        met = {id(run) for run in strategy.counted}
        trials = [Trial(run, id(run) in met) for run in relevant]
    else:
        judged = (run for run in strategy.counted if run.outcome != "unknown")
        trials = [Trial(run, run.succeeded == (strategy.polarity == "do")) for run in judged]
    if strategy.polarity == "do":
        return trials
    return [each for each in trials if each.held or not set(each.run.given) & set(ids)]


def _contradicted_since(trials: Sequence[Trial], is_error: bool) -> datetime | None:
    """The time from which it stopped holding, if that is too marked to be luck."""
    # One user's attempts at one task on one day tend to go alike, so they count once.
    distinct = {
        (run.user, run.task or run.conversation, run.at.date(), held): (run.at, held)
        for run, held in trials
        if run.at
    }
    dated = sorted(distinct.values())
    results = [held for _, held in dated]
    cuts = [n for n in range(1, len(dated)) if results[n - 1] and not results[n]]
    for cut in cuts[::-1][:: max(1, len(cuts) // MAX_CUTS)]:
        earlier, later = results[:cut], results[cut:]
        if is_error:
            collapsed = not any(later) and dated[-1][0] - dated[cut - 1][0] >= QUIET
        else:
            collapsed = sum(later) / len(later) <= COLLAPSE * sum(earlier) / len(earlier)
        # Runs come in bursts of one kind, so a lull like an earlier one proves nothing.
        lull = max((len(list(same)) for held, same in groupby(earlier) if not held), default=0)
        if collapsed and len(later) > 2 * lull and chance_of_so_few(later, earlier) < BY_CHANCE:
            return dated[cut][0]
    return None
