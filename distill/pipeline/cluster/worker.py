"""What a worker does with one wave. It has no warehouse, and it never calls a paid model."""

import io
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from distill.analysts.analyst import Analyst
from distill.analysts.choosing import Limits
from distill.analysts.jobs.job import Job
from distill.analysts.local.analyst import LocalAnalyst
from distill.config import Settings
from distill.errors import DistillError
from distill.memory import Memory
from distill.models.embedder import Embedder
from distill.models.ledger import Ledger
from distill.pipeline.order import all_steps
from distill.pipeline.report import RunReport
from distill.pipeline.session import Session
from distill.pipeline.wave import UserState, distil_wave
from distill.steps.step import Step, Tools
from distill.store.results import Unit
from distill.workspace import Workspace

QueuedJobs = dict[str, dict[str, Job[Any]]]
"""By the step that asked, then by key."""


@dataclass
class Assignment:
    workspace: Workspace
    settings: Settings
    providers: dict[str, str | None]
    """The steps to run, in order, and the package behind each that is a plug-in."""
    states: list[UserState]
    ledger: dict[str, bytes]
    """These users' entries."""
    recipes: dict[str, str]
    """The chat analyst's recipe for each job, by name."""
    failed: dict[str, str]
    deadline: float | None


@dataclass
class Delivery:
    units: bytes
    """Parquet: the units made."""
    ledger: bytes
    """Parquet: the new ledger entries."""
    broken: set[str]
    queued: QueuedJobs
    failed: dict[str, str]
    answered: Counter[str]
    served: set[str]
    report: RunReport


def distil_assignment(assignment: Assignment) -> Delivery:
    """The same steps as on one machine, on a ledger in memory."""
    settings, states = assignment.settings, assignment.states
    ledger = _LedgerInMemory(dict(assignment.ledger))
    queued: QueuedJobs = {}
    analyst = _Relay(ledger, assignment.recipes, queued) if settings.chat else LocalAnalyst(ledger)
    analyst.failed = dict(assignment.failed)
    embed = Embedder(settings.encoder.for_grouping(), ledger)
    tools = Tools(assignment.workspace, settings, analyst, embed)
    steps = _own_steps(assignment.providers)
    session = Session(tools, steps, limits=Limits(deadline=assignment.deadline))
    states = [replace(state, made=dict(state.made)) for state in states]  # Dask may run it again
    distil_wave(session, states)
    units = [
        (
            unit.step,
            unit.unit,
            unit.fingerprint,
            unit.complete,
            unit.encoded,
            json.dumps(unit.records),
        )
        for state in states
        for unit in state.made.values()
    ]
    return Delivery(
        units=_to_parquet(
            ("step", "unit", "fingerprint", "complete", "memories", "records"), units
        ),
        ledger=_to_parquet(("key", "owner", "job", "value"), ledger.added),
        broken={state.user for state in states if state.broken},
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


def read_units(parquet: bytes) -> list[Unit]:
    return [
        Unit(step, unit, source, complete, [*map(_memory, memories)], json.loads(records))
        for step, unit, source, complete, memories, records in read_rows(parquet)
    ]


def read_rows(parquet: bytes) -> list[tuple[Any, ...]]:
    import polars as pl

    return pl.read_parquet(parquet).rows()


def _to_parquet(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> bytes:
    import polars as pl

    frame = pl.DataFrame(rows, schema=list(columns), orient="row", infer_schema_length=None)
    frame.write_parquet(file := io.BytesIO())
    return file.getvalue()


def _memory(record: str) -> Memory:
    return Memory.from_dict(json.loads(record))


@dataclass
class _LedgerInMemory:
    values: dict[str, bytes]
    added: list[tuple[str, str | None, str, bytes]] = field(default_factory=list)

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
