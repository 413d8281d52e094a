"""Keeping the workers busy, and taking in what they deliver."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from distill.errors import DistillError
from distill.faults import name_fault
from distill.pipeline import backlog
from distill.pipeline.backlog import UserWork
from distill.pipeline.cluster.connection import connect
from distill.pipeline.cluster.worker import (
    Assignment,
    Delivery,
    distil_assignment,
    read_rows,
    read_units,
)
from distill.pipeline.session import Session
from distill.pipeline.wave import UserState, load_wave, user_states
from distill.store.ledger import StoredLedger
from distill.store.warehouse import Warehouse

WAVES_PER_WORKER = 12
"""At least, so that no worker idles long while the last wave is finished."""


def distil_on_cluster(
    session: Session, warehouse: Warehouse, ledger: StoredLedger, pending: Sequence[UserWork]
) -> Iterator[list[UserState]]:
    """Each wave as it gets as far as it can. Dask gives a dead worker's wave to another."""
    run = session.tools.settings.run
    with connect(str(run.scheduler)) as client:
        from distributed import as_completed

        workers = max(1, sum(client.nthreads().values()))
        even_size = sum(work.log.messages for work in pending) // (workers * WAVES_PER_WORKER)
        waves = backlog.waves(pending, min(run.wave_messages, even_size), session.capped)
        running, assigned = as_completed(loop=client.loop), {}

        def submit(assignment: Assignment) -> None:
            future = client.submit(distil_assignment, assignment, pure=False)
            assigned[future] = assignment
            running.add(future)

        while True:
            while len(assigned) < 2 * workers and (wave := next(waves, None)):
                if session.out_of_time:
                    yield user_states(wave, [], [])
                else:
                    submit(_assignment(session, ledger, load_wave(session, warehouse, wave)))
            if not assigned:
                return
            future = next(running)
            assignment = assigned.pop(future)
            # The task is this process's, so that no worker has to reach Prefect.
            delivery = session.observer.task("distil-wave", partial(_delivery, future))
            if _take_in(session, ledger, assignment, delivery):
                submit(assignment)
            else:
                yield assignment.states


def _assignment(session: Session, ledger: StoredLedger, states: list[UserState]) -> Assignment:
    tools = session.tools
    return Assignment(
        workspace=tools.workspace,
        settings=tools.settings,
        providers={step.name: step.provider for step in session.steps},
        states=states,
        ledger=ledger.entries_of(state.user for state in states),
        recipes={job.name: tools.analyst.recipe(job) for s in session.steps for job in s.jobs},
        failed={},
        deadline=session.limits.deadline,
    )


def _delivery(future: Any) -> Delivery:
    try:
        delivery: Delivery = future.result()
    except DistillError:
        raise
    except Exception as error:
        raise DistillError(
            f"A Dask worker failed with {name_fault(error)}. Check that workers have this version "
            "of distill-memory and enough memory. Finished users are kept."
        ) from None
    return delivery


def _take_in(
    session: Session, ledger: StoredLedger, assignment: Assignment, delivery: Delivery
) -> bool:
    """Keep a worker's results and send its chat jobs. Returns whether the wave can go further."""
    analyst = session.tools.analyst
    for key, owner, job, value in read_rows(delivery.ledger):
        assignment.ledger[key] = value
        if owner is not None or not ledger.get({key: None}):  # each worker makes the shared ones
            ledger.put(key, owner, job, value)
    states = {state.user: state for state in assignment.states}
    for unit in read_units(delivery.units):
        states[unit.unit].made[unit.step] = unit
    for user in delivery.broken:
        states[user].broken = True
    analyst.failed |= delivery.failed
    analyst.answered += delivery.answered
    analyst.served |= delivery.served
    session.report.add_steps(delivery.report)

    owners = {key: job.owner for jobs in delivery.queued.values() for key, job in jobs.items()}
    settled = ledger.get(owners).keys() | analyst.failed.keys()
    for step, jobs in delivery.queued.items():
        analyst.step = step
        analyst.take({key: job for key, job in jobs.items() if key not in settled})
    if owners:
        session.flush()
    answers = ledger.get(owners)
    failures = {key: analyst.failed[key] for key in owners if key in analyst.failed}
    assignment.ledger |= answers
    assignment.failed |= failures
    return bool(answers or failures) and not session.out_of_time
