"""Grouping texts that say the same: requests into tasks, and lessons into strategies."""

from collections.abc import Callable, Sequence

import numpy as np

from distill.models.embedder import Embedder
from distill.models.encoders import Vectors
from distill.steps.strategies.runs import Run

MAX_OPEN_GROUPS = 2_000
"""Only the latest groups take new members, which keeps the work linear."""
MAX_TRIED = 10
SAME_USER_LIKENESS, OTHER_USER_LIKENESS = 0.75, 0.9
MIN_SHARED_WORDS = 0.25


def group_alike(
    vectors: Vectors, floor: float, fits: Callable[[int, int, float], bool]
) -> list[list[int]]:
    """Each row joins the nearest earlier group whose first row it `fits`, or starts one."""
    groups: list[list[int]] = []
    firsts = np.empty_like(vectors)
    for row, vector in enumerate(vectors):
        start = max(0, len(groups) - MAX_OPEN_GROUPS)
        scores = firsts[start : len(groups)] @ vector
        near = np.flatnonzero(scores >= floor)
        for nearest in near[np.argsort(-scores[near], kind="stable")][:MAX_TRIED]:
            if fits(groups[start + nearest][0], row, float(scores[nearest])):
                groups[start + nearest].append(row)
                break
        else:
            firsts[len(groups)] = vector
            groups.append([row])
    return groups


def with_tasks(runs: Sequence[Run], embed: Embedder) -> list[Run]:
    """The runs, where judged ones that name no task have the same one if their requests do."""
    unnamed = [run for run in runs if not run.task and run.request and run.outcome != "unknown"]
    if len({run.outcome for run in unnamed}) < 2:
        return list(runs)

    def fits(first: int, other: int, likeness: float) -> bool:
        one, two = unnamed[first], unnamed[other]
        words = [set(run.request.casefold().split()) for run in (one, two)]
        # Some encoders find all texts alike, so the words must overlap too, where there are words.
        overlap = len(words[0] & words[1]) >= MIN_SHARED_WORDS * min(map(len, words)) - 1
        return overlap and (one.user == two.user or likeness >= OTHER_USER_LIKENESS)

    vectors = embed([run.request for run in unnamed], [run.user for run in unnamed])
    groups = group_alike(vectors, SAME_USER_LIKENESS, fits)
    tasks = {id(unnamed[row]): f"alike-{group[0]}" for group in groups for row in group}
    return [r.model_copy(update={"task": tasks[id(r)]}) if id(r) in tasks else r for r in runs]
