"""One evaluation: distil the cases' logs, ask each system, and have the answers judged."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from distill.analysts.analyst import Analyst
from distill.analysts.choosing import Limits
from distill.config import Settings
from distill.config.encoder import EncoderSettings
from distill.config.loading import load_settings
from distill.errors import UsageError
from distill.evaluate.ablations import ablations
from distill.evaluate.agent import Staging
from distill.evaluate.answering import Record, answer_all
from distill.evaluate.bench import Bench
from distill.evaluate.cases import Case, Suite
from distill.evaluate.outcome import Outcome, measure_retrieval, unfound
from distill.evaluate.results import Results
from distill.evaluate.systems import Distilled, System, TopK
from distill.evaluate.tuning import Weights, tune
from distill.evaluate.variants import Variants
from distill.models.embedder import Embedder
from distill.pipeline.lock import hold
from distill.pipeline.run import open_session
from distill.pipeline.session import Observer, Unobserved
from distill.publish.shelf import Shelf
from distill.serve.options import Options
from distill.serve.snapshot import Snapshot
from distill.serve.storage.release import Release
from distill.snapshot.manifest import Manifest
from distill.store.warehouse import Warehouse
from distill.workspace import Workspace

MAX_NOTED = 5


@dataclass(frozen=True)
class Plan:
    staging: Staging
    snapshot: str | None = None
    """A version in the workspace, "live" or "staged". With it, the cases' logs are not read."""
    against: str | None = None
    ablate: tuple[str, ...] = ()
    tune: bool = False
    distil_locally: bool = False
    answer: bool = True
    limits: Limits = field(default_factory=Limits)


def evaluate(
    workspace: Workspace, suite: Suite, plan: Plan, observer: Observer | None = None
) -> Results:
    """Raises Paused if it waits for a batch or reaches a cap."""
    settings, observer = load_settings(workspace), observer or Unobserved()
    results = Results("", plan.staging.budget)
    if suite.has_logs and not (plan.snapshot or plan.against):
        chat = None if plan.distil_locally else settings.chat
        bench = Bench.for_logs(workspace, suite, "chat" if chat else "local")
        report = bench.distil(
            suite, settings.model_copy(update={"chat": chat}), plan.limits, observer
        )
        results.requests, results.cost = report.requests, report.cost
        results.notes += [note for step in report.steps.values() for note in step.notes]
        shelf = Shelf(bench.indexes)
    else:
        bench, shelf = Bench.for_snapshots(workspace), Shelf(workspace.indexes)
    manifest = _find(shelf, plan.snapshot or ("staged" if plan.against else "live"))
    results.snapshot = manifest.version
    with _equipped(bench, settings, plan, results, manifest) as (analyst, embed, scratch):
        evaluation = Evaluation(suite.cases, plan, shelf, manifest, results, observer)
        evaluation.measure(embed, scratch)
        if settings.chat and plan.answer:
            results.model = settings.chat.model
            evaluation.answer(analyst)
    return results


class Evaluation:
    def __init__(
        self,
        cases: Sequence[Case],
        plan: Plan,
        shelf: Shelf,
        manifest: Manifest,
        results: Results,
        observer: Observer,
    ) -> None:
        self.cases, self.plan, self.shelf, self.manifest = cases, plan, shelf, manifest
        self.results, self.observer = results, observer
        self.snapshot = Snapshot.open(shelf.root, manifest.version)
        self._passages = cache(lambda user: self.snapshot.memories(user, ["passage"]))
        self._trials: list[tuple[System, Outcome]] = []

    def measure(self, embed: Embedder, scratch: Path) -> None:
        plan, results, root = self.plan, self.results, self.shelf.root
        self._note_strays()
        results.outcomes = self._try("cases", Distilled(self.snapshot))
        if plan.against:
            version = _find(self.shelf, plan.against).version
            results.against = version, self._try("against", Distilled(Snapshot.open(root, version)))
        if plan.ablate:
            self._ablate(embed, scratch)
        if plan.tune:

            def trial(weights: Weights, cases: Sequence[Case]) -> list[Outcome]:
                return self._retrieve("tuning", Distilled(self.snapshot.tuned(**weights)), cases)

            published = asdict(Options.from_json(self.manifest.search))
            results.tuning = tune(self.cases, published, trial)

    def answer(self, analyst: Analyst) -> None:
        records = {case.id: Record.of(case, self._passages(case.user)) for case in self.cases}
        self.observer.task(
            "answers", lambda: answer_all(analyst, self._trials, records, self.plan.staging)
        )

    def _ablate(self, embed: Embedder, scratch: Path) -> None:
        root, reranks = self.shelf.root, self.manifest.search["rerank"]
        users = {case.user for case in self.cases if case.user}
        variants = Variants(root, self.manifest, users, embed, scratch)
        top_k = TopK(self.snapshot, embed, Release(root, self.manifest).encoder)
        for name, system in ablations(self.plan.ablate, self.snapshot, reranks, variants, top_k):
            if system is None:
                self.results.notes.append(f"{name} is left out: there is no such memory to remove.")
            else:
                self.results.ablations[name] = self._try(name, system)

    def _try(self, name: str, system: System) -> list[Outcome]:
        outcomes = self._retrieve(name, system, self.cases)
        self._trials += [(system, outcome) for outcome in outcomes]
        return outcomes

    def _retrieve(self, name: str, system: System, cases: Sequence[Case]) -> list[Outcome]:
        outcomes = []
        for case in cases:
            outcomes.append(measure_retrieval(system, case, self.plan.staging.budget))
            self.observer.progress(name, len(outcomes), len(cases))
        return outcomes

    def _note_strays(self) -> None:
        """A mistake in a case would otherwise pass for a weakness of the memory."""
        notes = []
        for case in self.cases:
            messages = [each.sources[0] for each in self._passages(case.user)]
            if case.user and not messages:
                notes.append(f"Case {case.id}: the snapshot has no message of user {case.user!r}.")
            elif strays := unfound(case.evidence, messages):
                notes.append(f"Case {case.id}: its user has no message {strays[0]!r}.")
        if len(notes) > MAX_NOTED:
            notes[MAX_NOTED:] = [f"{len(notes) - MAX_NOTED} more cases name what is not there."]
        self.results.notes += notes


def _find(shelf: Shelf, name: str) -> Manifest:
    if name != "staged":
        return shelf.manifest(None if name == "live" else name)
    newest = max(shelf.versions(), default=None)
    if newest is None or newest in shelf.releases():
        raise UsageError(
            "No snapshot is staged. Build one with `distill run --stage`, or name a version with "
            "--snapshot."
        )
    return shelf.manifest(newest)


@contextmanager
def _equipped(
    bench: Bench, settings: Settings, plan: Plan, results: Results, manifest: Manifest
) -> Iterator[tuple[Analyst, Embedder, Path]]:
    """The bench's analyst and encoder, under what is left of the caps, and a scratch folder."""
    # Cases that shared a request would see each other's contexts and rubrics.
    alone = {"jobs_per_request": 1}
    chat = settings.chat.model_copy(update=alone) if settings.chat and plan.answer else None
    cost, calls = plan.limits.max_cost, plan.limits.max_calls
    limits = replace(
        plan.limits,
        max_cost=cost and max(cost - (results.cost or 0), 0),
        max_calls=calls and max(calls - results.requests, 0),
    )
    with (
        hold(bench, "evaluate"),
        Warehouse.open(bench.warehouse) as warehouse,
        open_session(
            bench, settings.model_copy(update={"chat": chat}), warehouse, limits
        ) as opened,
        TemporaryDirectory(dir=bench.data) as scratch,
    ):
        analyst = opened[0].tools.analyst
        embed = Embedder(EncoderSettings(**manifest.encoder), opened[1])
        yield analyst, embed, Path(scratch)
        for usage in analyst.usage().values():
            results.requests += int(usage.get("requests", 0))
            priced = results.cost is not None and "cost" in usage
            results.cost = (results.cost or 0) + usage["cost"] if priced else None
