"""Which steps there are, and in what order they run."""

from distill.config import Settings
from distill.errors import UsageError
from distill.steps import graph, passages, personal, strategies, studies, summaries, topics
from distill.steps.step import Step

STEPS: tuple[Step, ...] = (
    *passages.STEPS,  # first, so that they are encoded while the other steps run
    *summaries.STEPS,
    *personal.STEPS,
    *topics.STEPS,
    *graph.STEPS,
    *studies.STEPS,
    *strategies.STEPS,
)
"""User steps run in this order for each wave of users; then the shared steps do."""


def check_step_names(names: tuple[str, ...], where: str) -> None:
    known = [step.name for step in STEPS]
    if unknown := [name for name in names if name not in known]:
        raise UsageError(f"{where}: there is no step {unknown[0]!r}. Steps: {', '.join(known)}.")


def enabled_steps(settings: Settings) -> list[Step]:
    check_step_names(settings.run.skip, "`skip` under [run] in distill.toml")
    skipped = set(settings.run.skip)
    for step in STEPS:
        if skipped.intersection(step.needs):
            skipped.add(step.name)
    return [step for step in STEPS if step.name not in skipped]


def with_related_steps(names: tuple[str, ...]) -> set[str]:
    """These steps, those derived from them, and all that any of them need."""
    check_step_names(names, "--step")
    chosen = set(names)
    for step in STEPS:
        if chosen.intersection(step.needs):
            chosen.add(step.name)
    for step in reversed(STEPS):
        if step.name in chosen:
            chosen.update(step.needs)
    return chosen
