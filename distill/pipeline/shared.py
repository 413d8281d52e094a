"""The steps that read across users."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from distill.analysts.analyst import Pending
from distill.conversation import Conversation
from distill.faults import describe_fault
from distill.hashing import fingerprint
from distill.journal import Entry
from distill.memory import Memory
from distill.pipeline.session import Session
from distill.steps.step import Record, SharedStep, StepResult
from distill.store import results
from distill.store.conversations import load_conversations
from distill.store.results import EVERYBODY, Unit
from distill.store.warehouse import Warehouse


@dataclass
class StoredCorpus:
    warehouse: Warehouse
    step: SharedStep
    journal: list[Entry]

    @cached_property
    def previous(self) -> StepResult:
        keys = [(self.step.name, EVERYBODY)] if self.step.grows else []
        units = results.load_units(self.warehouse, keys)
        return StepResult(units[0].memories, units[0].records) if units else StepResult()

    def memories(self, step: str) -> Iterator[Memory]:
        return results.step_memories(self.warehouse, step)

    def records(self, step: str) -> Iterator[tuple[str, Record]]:
        return results.step_records(self.warehouse, step)

    def conversations(self, keys: Sequence[tuple[str, str]]) -> list[Conversation]:
        return load_conversations(self.warehouse, keys)


def distil_shared(
    session: Session, warehouse: Warehouse, unfinished: set[str], chosen: Collection[str] | None
) -> set[str]:
    """Bring the shared steps up to date, and return the names of those that still wait.

    A step waits for the `unfinished` ones that it needs: what it paid for now would be outdated.
    """
    waiting: set[str] = set()
    for step in session.steps:
        if not isinstance(step, SharedStep) or (chosen is not None and step.name not in chosen):
            continue
        journal = [entry for entry in session.journal if step.obeys(entry)]
        inputs = results.inputs_digest(warehouse, step.needs)
        wanted = fingerprint(session.recipe(step), inputs, [entry.id for entry in journal])
        if (unfinished | waiting).intersection(step.needs):
            waiting.add(step.name)
        elif not results.is_current(warehouse, step.name, wanted):
            work = partial(_distil_step, session, StoredCorpus(warehouse, step, journal), wanted)
            if not session.task(step.name, work):
                waiting.add(step.name)
    return waiting


def _distil_step(session: Session, corpus: StoredCorpus, wanted: str) -> bool:
    """Whether the step is through for this run."""
    step, analyst = corpus.step, session.tools.analyst
    report = session.report.step(step.name)
    session.observer.progress(step.name, 0, 1)
    while not session.out_of_time:
        gaps = analyst.gaps
        try:
            result = step.distil(corpus, session.tools)
        except Pending:
            if session.flush():
                continue
            return False
        except Exception as error:
            report.dropped["step_set_aside"] += 1
            report.note(f"The step keeps its previous memories: {describe_fault(error)}.")
            return True
        report.add(result)
        complete = analyst.gaps == gaps
        unit = Unit(step.name, EVERYBODY, wanted, complete, result.memories, result.records)
        analyst.ledger.flush()
        results.save_units(corpus.warehouse, [unit])
        session.observer.progress(step.name, 1, 1)
        return True
    return False
