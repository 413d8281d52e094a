"""What a worker does: it distils waves and builds parts, with no warehouse and no paid model."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from distill.analysts.analyst import Analyst
from distill.analysts.choosing import Limits
from distill.analysts.jobs.job import Job
from distill.analysts.local.analyst import LocalAnalyst
from distill.config import Settings
from distill.config.encoder import EncoderSettings
from distill.errors import DistillError
from distill.models.embedder import Embedder
from distill.models.encoders import Vectors
from distill.models.ledger import Ledger
from distill.pipeline.order import all_steps
from distill.pipeline.report import RunReport
from distill.pipeline.session import Session
from distill.pipeline.wave import Wave, advance
from distill.publish.part import Built, Order, build_part
from distill.steps.step import Step, Tools
from distill.store.results import UnitRows
from distill.workspace import Workspace

QueuedJobs = dict[str, dict[str, Job[Any]]]
"""By the step that asked, then by key."""
LedgerRows = list[tuple[str, str | None, str, bytes]]


@dataclass
class Assignment:
    workspace: Workspace
    settings: Settings
    providers: dict[str, str | None]
    """The steps to run, in order, and the package behind each that is a plug-in."""
    wave: Wave
    ledger: dict[str, bytes]
    """These users' entries."""
    recipes: dict[str, str]
    """The chat analyst's recipe for each job, by name."""
    failed: dict[str, str]
    deadline: float | None


@dataclass
class Delivery:
    made: UnitRows
    ledger: LedgerRows
    """The new entries."""
    broken: set[str]
    queued: QueuedJobs
    failed: dict[str, str]
    answered: Counter[str]
    served: set[str]
    report: RunReport


def distil_assignment(assignment: Assignment) -> Delivery:
    """The same steps as on one machine, on a ledger in memory."""
    settings = assignment.settings
    ledger = _LedgerInMemory(dict(assignment.ledger))
    queued: QueuedJobs = {}
    analyst = _Relay(ledger, assignment.recipes, queued) if settings.chat else LocalAnalyst(ledger)
    analyst.failed = dict(assignment.failed)
    embed = Embedder(settings.encoder.for_grouping(), ledger)
    tools = Tools(assignment.workspace, settings, analyst, embed)
    steps = _own_steps(assignment.providers)
    session = Session(tools, steps, limits=Limits(deadline=assignment.deadline))
    made, broken = advance(session, assignment.wave)
    return Delivery(
        made=made,
        ledger=ledger.added,
        broken=broken,
        queued=queued,
        failed=analyst.failed,
        answered=analyst.answered,
        served=analyst.served,
        report=session.report,
    )


def _own_steps(providers: Mapping[str, str | None]) -> list[Step]:
    own = {(step.name, step.provider): step for step in all_steps()}
    for name, provider in providers.items():
        if (name, provider) not in own:
            raise DistillError(
                f"A Dask worker lacks the step {name!r} of {provider or 'distill-memory'}. Install "
                "the same packages on every worker, and restart them. Finished users are kept."
            )
    return [own[each] for each in providers.items()]


@dataclass
class Commission:
    """Parts to build."""

    encoder: EncoderSettings
    means: Vectors
    orders: list[Order]
    ledger: dict[str, bytes]
    """Their users' entries."""


def build_commission(commission: Commission) -> tuple[list[Built], LedgerRows]:
    ledger = _LedgerInMemory(dict(commission.ledger))
    embed = Embedder(commission.encoder, ledger)
    return [build_part(each, embed, commission.means) for each in commission.orders], ledger.added


@dataclass
class _LedgerInMemory:
    values: dict[str, bytes]
    added: LedgerRows = field(default_factory=list)

    def get(self, owners: Mapping[str, str | None]) -> dict[str, bytes]:
        return {key: self.values[key] for key in owners if key in self.values}

    def put(self, key: str, owner: str | None, job: str, value: bytes) -> None:
        self.values[key] = value
        self.added.append((key, owner, job, value))

    def flush(self) -> None:
        pass


class _Relay(Analyst):
    """Hands chat jobs back to the committing process.

    With one sender, caps and rate limits hold across workers, and a worker that dies takes no paid
    answer with it.
    """

    def __init__(self, ledger: Ledger, recipes: dict[str, str], queued: QueuedJobs) -> None:
        super().__init__(ledger)
        self._recipes, self._queued = recipes, queued

    def recipe(self, job_type: type[Job[Any]]) -> str:
        return self._recipes[job_type.name]

    def take(self, jobs: Mapping[str, Job[Any]]) -> None:
        self._queued.setdefault(self.step, {}).update(jobs)
