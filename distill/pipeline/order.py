"""Which steps there are, and in what order they run."""

from distill import extend, plugins
from distill.config import Settings
from distill.errors import UsageError
from distill.steps import graph, passages, personal, strategies, studies, summaries, topics
from distill.steps.plugins import as_user_step
from distill.steps.step import Step

BUILT_IN_STEPS: tuple[Step, ...] = (
    *passages.STEPS,  # first, so that they are encoded while the other steps run
    *summaries.STEPS,
    *personal.STEPS,
    *topics.STEPS,
    *graph.STEPS,
    *studies.STEPS,
    *strategies.STEPS,
)
_STAGES = ("ingest", "users", "embed", "publish")
"""What a run's report and progress name beside the steps."""


def all_steps() -> list[Step]:
    """User steps run in this order for each wave of users; then the shared steps do.

    It imports no plug-in and never fails. `check_plugin_steps` reports what is wrong with them.
    """
    steps = {step.name: step for step in BUILT_IN_STEPS}
    for plugin in plugins.installed(plugins.STEPS):
        steps.setdefault(plugin.name, as_user_step(plugin))
    return list(steps.values())


def check_plugin_steps(settings: Settings) -> None:
    check_skipped_names(settings)
    installed = plugins.installed(plugins.STEPS)
    plugins.check_names(installed, [*_STAGES, *(step.name for step in BUILT_IN_STEPS)])
    for plugin in installed:
        if plugin.name not in settings.run.skip:
            plugin.load(extend.Step)


def check_skipped_names(settings: Settings) -> None:
    check_step_names(settings.run.skip, "`skip` under [run] in distill.toml")


def check_step_names(names: tuple[str, ...], where: str) -> None:
    known = [step.name for step in all_steps()]
    if unknown := [name for name in names if name not in known]:
        raise UsageError(f"{where}: there is no step {unknown[0]!r}. Steps: {', '.join(known)}.")


def enabled_steps(settings: Settings) -> list[Step]:
    """A name in `skip` that is no step is left to `check_plugin_steps`: it stops no erasure."""
    steps, skipped = all_steps(), set(settings.run.skip)
    for step in steps:
        if skipped.intersection(step.needs):
            skipped.add(step.name)
    return [step for step in steps if step.name not in skipped]


def with_related_steps(names: tuple[str, ...]) -> set[str]:
    """These steps, those derived from them, and all that any of them need."""
    check_step_names(names, "--step")
    steps, chosen = all_steps(), set(names)
    for step in steps:
        if chosen.intersection(step.needs):
            chosen.add(step.name)
    for step in reversed(steps):
        if step.name in chosen:
            chosen.update(step.needs)
    return chosen
