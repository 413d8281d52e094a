"""From columns of values to the clauses that explain their outcomes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from distill.conditions import Clause, Condition, Value
from distill.steps.studies.learning import lists
from distill.steps.studies.learning.beam import Search
from distill.steps.studies.learning.lists import ClauseList
from distill.steps.studies.learning.matrix import Matrix, Tally, Test, log2_choices
from distill.steps.studies.learning.tallies import tally_lists

PENALTIES = (1.0, 3.0, 20.0)
"""Covering is tried leniently, which suits noise, and strictly, which suits exact policies."""
MAX_CATEGORIES = 500
FEW_CASES = 20
MANY_CASES = 10_000
MIN_FIT = 0.7
REFUSAL_BITS = 3.0
"""A rule that says who qualifies is preferred, by so much, to one that says who does not."""


class Learned(NamedTuple):
    clauses: list[Clause]
    """The last has no conditions. Empty if no rule fits."""
    bits: float
    """What it takes to describe the outcomes with them, errors included."""
    errors: int


def learn(
    fields: Mapping[str, Sequence[Value]],
    outcomes: Sequence[Value],
    refusal: str | None = None,
    otherwise: str | None = None,
) -> Learned:
    """`refusal` is preferred as the last clause's outcome, and `otherwise` is required there."""
    tally = Counter(outcomes)
    commonest = [each for each, _ in sorted(tally.items(), key=lambda t: (-t[1], t[0]))]
    if len(tally) == 1:
        return Learned([{"when": [], "outcome": commonest[0]}], 0.0, 0)
    errors = len(outcomes) - tally[commonest[0]]
    usable = {name: column for name, column in fields.items() if _can_divide(column)}
    if not usable:
        return Learned([], log2_choices(len(outcomes), errors), errors)
    matrix = Matrix(usable, outcomes)
    wanted = [otherwise] if otherwise in tally else [refusal, *commonest[:2]]
    defaults = [matrix.outcomes.index(each) for each in dict.fromkeys(wanted) if each in tally]
    best = _shortest(matrix, defaults, refusal)
    bare = ClauseList(matrix, (), matrix.outcomes.index(commonest[0]))
    beats_chance = best.bits + best.error_bits < bare.error_bits
    if not beats_chance or best.errors > (1 - MIN_FIT) * len(matrix):
        if (exact := _exact_and_simple(matrix, defaults[0])) is None:
            return Learned([], bare.error_bits, errors)
        best = exact
    return Learned(_as_json(best), best.bits + best.error_bits, best.errors)


def _can_divide(column: Sequence[Value]) -> bool:
    levels = set(column) - {None}
    return len(levels) > 1 and (len(levels) <= MAX_CATEGORIES or not isinstance(levels.pop(), str))


def _shortest(matrix: Matrix, defaults: list[int], refusal: str | None) -> ClauseList:
    def cost(each: ClauseList) -> float:
        return each.cost - REFUSAL_BITS * bool(matrix.outcomes[each.default] == refusal)

    covers = [min((lists.cover(matrix, d, p) for p in PENALTIES), key=cost) for d in defaults]
    first, *others = sorted(covers, key=cost)
    best = lists.improve(first)
    for other in others:
        # Improving is most of the work, and on many cases it cannot make up for a poor start.
        if len(matrix) < MANY_CASES or cost(other) < cost(best) + best.bits:
            best = min(best, lists.improve(other), key=cost)
    if len(best.clauses) > 2 or best.errors > len(matrix) / 10:
        tally = min(tally_lists(matrix, defaults[0]), key=cost, default=best)
        if cost(tally) < cost(best):
            best = lists.improve(tally)
    return best


def _exact_and_simple(matrix: Matrix, default: int) -> ClauseList | None:
    """Three cases cannot beat chance, yet what they show is worth stating if it is simple.

    So is a list of consistent values of the only field, however seldom each was seen.
    """
    if len(matrix) > FEW_CASES and len(matrix.names) > 1:
        return None
    clauses = []
    for outcome in sorted(set(range(len(matrix.outcomes))) - {default}):
        good = matrix.y == outcome
        tests = Search(matrix, good, ~good, penalty=len(matrix), cases_per_bit=1e-3).best()
        if not 0 < len(tests) <= (1 if len(matrix) < 8 else 2):
            return None
        clauses.append(lists.Clause(tests, outcome))
    found = ClauseList(matrix, tuple(clauses), default)
    known = np.all([matrix.codes[t.field] >= 0 for c in clauses for t in _parts(c)], axis=0)
    return None if (known & (found.predicted != matrix.y)).any() else found


def _parts(clause: lists.Clause) -> list[Test]:
    return [part for t in clause.tests for part in (t.tests if isinstance(t, Tally) else [t])]


def _as_json(found: ClauseList) -> list[Clause]:
    matrix, clauses = found.matrix, []
    for position in range(len(found.clauses)):
        found = lists.sharpened(found, position)
    for position, (tests, outcome) in enumerate(found.clauses):
        when = []
        for test in tests:
            when.append(_condition(matrix, test))
            if isinstance(test, Test) and test.kind != "in":
                inside, outside = lists.best_cut(found, position, test)
                if inside == test.codes[0] and outside is not None:
                    when[-1]["not_at"] = matrix.levels[test.field][outside]
        when.sort(key=lambda each: matrix.names.index(each.get("field", matrix.names[0])))
        clauses.append({"when": when, "outcome": matrix.outcomes[outcome]})
    return [*clauses, {"when": [], "outcome": matrix.outcomes[found.default]}]


def _condition(matrix: Matrix, test: Test | Tally) -> Condition:
    if isinstance(test, Tally):
        parts = [_condition(matrix, each) for each in test.tests]
        return {"of": parts, "at_least": test.least, "at_most": test.most}
    values = [matrix.levels[test.field][code] for code in test.codes]
    return {
        "field": matrix.names[test.field],
        test.kind: values if test.kind == "in" else values[0],
    }
