"""Keeping the workers busy, and taking in what they deliver."""

from collections.abc import Iterator, Sequence
from functools import partial

from distill.pipeline import backlog
from distill.pipeline.backlog import UserWork
from distill.pipeline.cluster.connection import connect, result_of
from distill.pipeline.cluster.worker import Assignment, Delivery, distil_assignment
from distill.pipeline.session import Session
from distill.pipeline.wave import Wave
from distill.store.ledger import StoredLedger
from distill.store.warehouse import Warehouse

WAVES_PER_WORKER = 12
"""At least, so that no worker idles long while the last wave is finished."""


def distil_on_cluster(
    session: Session, warehouse: Warehouse, ledger: StoredLedger, pending: Sequence[UserWork]
) -> Iterator[Wave]:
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
            while len(assigned) < 2 * workers and (users := next(waves, None)):
                if session.out_of_time:
                    yield Wave(users)
                else:
                    submit(_assignment(session, ledger, Wave.load(session, warehouse, users)))
            if not assigned:
                return
            future = next(running)
            assignment = assigned.pop(future)
            # The task is this process's, so that no worker has to reach Prefect.
            delivery = session.observer.task("distil-wave", partial(result_of, future))
            if _take_in(session, ledger, assignment, delivery):
                submit(assignment)
            else:
                yield assignment.wave


def _assignment(session: Session, ledger: StoredLedger, wave: Wave) -> Assignment:
    tools = session.tools
    return Assignment(
        workspace=tools.workspace,
        settings=tools.settings,
        providers={step.name: step.provider for step in session.steps},
        wave=wave,
        ledger=ledger.entries_of(work.log.user for work in wave.users),
        recipes={job.name: tools.analyst.recipe(job) for s in session.steps for job in s.jobs},
        failed={},
        deadline=session.limits.deadline,
    )


def _take_in(
    session: Session, ledger: StoredLedger, assignment: Assignment, delivery: Delivery
) -> bool:
    """Keep a worker's results and send its chat jobs. Returns whether the wave can go further."""
    analyst = session.tools.analyst
    for key, owner, job, value in delivery.ledger:
        assignment.ledger[key] = value
        if owner is not None or not ledger.get({key: None}):  # each worker makes the shared ones
            ledger.put(key, owner, job, value)
    assignment.wave.made, assignment.wave.broken = delivery.made, delivery.broken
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
