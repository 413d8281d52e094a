"""What the parts of one run share."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from distill.analysts.choosing import Limits
from distill.analysts.local.analyst import local_recipe
from distill.errors import DistillError
from distill.hashing import fingerprint, fingerprint_files
from distill.journal import Entry
from distill.models.tier_classifier import TierClassifier
from distill.pipeline.report import RunReport
from distill.steps import sensitivity
from distill.steps.step import Step, Tools, UserStep
from distill.text.english.tiers import TIERS_FILE
from distill.text.recipe import text_recipe

T = TypeVar("T")


class Observer(Protocol):
    """How a caller takes part in a run: Prefect makes tasks, and the terminal draws bars."""

    def task(self, name: str, work: Callable[[], T]) -> T:
        """Carry out one step. It is safe to call `work` again if it raises."""

    def progress(self, name: str, done: int, total: int) -> None: ...

    def log(self, line: str) -> None:
        """Say how far a long run has come. It is called from another thread."""


class Unobserved:
    def task(self, name: str, work: Callable[[], T]) -> T:
        return work()

    def progress(self, name: str, done: int, total: int) -> None:
        pass

    def log(self, line: str) -> None:
        pass


@dataclass
class Session:
    tools: Tools
    steps: list[Step]
    journal: list[Entry] = field(default_factory=list)
    limits: Limits = field(default_factory=Limits)
    observer: Observer = field(default_factory=Unobserved)
    report: RunReport = field(default_factory=RunReport)
    erasing: bool = False
    """An erasure waits for nothing: what cannot be made again now is withdrawn until it can."""
    unreachable: str | None = None
    """Why the model could not be used during an erasure."""
    _recipes: dict[str, str] = field(default_factory=dict)

    def recipe(self, step: Step) -> str:
        """A hash of everything but the data that decides a step's result."""
        if step.name not in self._recipes:
            self._recipes[step.name] = fingerprint(
                step.version,
                step.provider,
                step.recipe(self.tools),
                [self.tools.analyst.recipe(job) for job in step.jobs],
                [local_recipe(job) for job in step.local_jobs],
                text_recipe(),
                # Every personal memory is given its sensitivity tiers.
                self._tiers_recipe() if isinstance(step, UserStep) else None,
            )
        return self._recipes[step.name]

    def _tiers_recipe(self) -> list[object]:
        classifier = TierClassifier(self.tools.settings.encoder, self.tools.analyst.ledger)
        return [sensitivity.VERSION, fingerprint_files(TIERS_FILE), classifier.recipe]

    def task(self, name: str, work: Callable[[], T]) -> T:
        self.tools.analyst.step = name
        report, started = self.report.step(name), time.perf_counter()
        try:
            return self.observer.task(name, work)
        finally:
            report.seconds += time.perf_counter() - started

    def flush(self) -> bool:
        """Have the analyst answer its queue. Returns whether running the step again can help."""
        if self.unreachable:
            return False
        try:
            return self.tools.analyst.flush()
        except DistillError as error:
            if not self.erasing:
                raise
            self.unreachable = str(error)
            return False

    @property
    def capped(self) -> bool:
        return self.limits != Limits()

    @property
    def out_of_time(self) -> bool:
        deadline = self.limits.deadline
        return deadline is not None and not self.erasing and time.time() >= deadline
