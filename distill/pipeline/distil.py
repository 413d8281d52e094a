"""Doing all pending work: the users in waves, then the shared steps."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from distill.errors import DistillError
from distill.pipeline import backlog
from distill.pipeline.backlog import UserWork
from distill.pipeline.session import Session
from distill.pipeline.shared import distil_shared
from distill.pipeline.wave import UserState, distil_wave, user_states
from distill.store import results
from distill.store.conversations import keys_of, load_conversations, user_logs
from distill.store.ledger import StoredLedger
from distill.store.warehouse import Warehouse


@dataclass
class Leftover:
    """What a run could not finish."""

    users: int = 0
    steps: set[str] = field(default_factory=set)
    broken_users: int = 0


def distil_pending(
    session: Session,
    warehouse: Warehouse,
    ledger: StoredLedger,
    users: Collection[str] | None = None,
) -> Leftover:
    """Distil the given users, by default all. A user's memories are replaced all at once."""
    logs, stored = user_logs(warehouse), results.stamps(warehouse)
    results.delete_units(warehouse, backlog.unwanted_units(session, logs, stored))
    chosen = [log for log in logs if users is None or log.user in users]
    pending = backlog.pending_users(session, chosen, stored)
    left, done = Leftover(), 0
    for wave in backlog.waves(pending, session.tools.settings.run.wave_messages):
        if session.out_of_time:
            states = user_states(wave, [], [])
        else:
            states = _distil_and_store(session, warehouse, ledger, wave)
        left.broken_users += sum(state.broken for state in states)
        for state in states:
            if not state.finished and not state.broken:
                left.users += 1
                left.steps |= state.work.fingerprints.keys()
        done += len(wave)
        session.observer.progress("users", done, len(pending))
    left.steps |= distil_shared(session, warehouse, left.steps)
    _check_failures(session, left.broken_users, len(logs))
    return left


def _distil_and_store(
    session: Session, warehouse: Warehouse, ledger: StoredLedger, wave: list[UserWork]
) -> list[UserState]:
    users = [work.log.user for work in wave]
    reused = {name for step in session.steps for name in step.needs}
    reused |= {step.name for step in session.steps if step.grows}
    stored = results.load_units(warehouse, [(step, user) for user in users for step in reused])
    states = user_states(wave, load_conversations(warehouse, keys_of(warehouse, users)), stored)
    with ledger.holding(users):
        distil_wave(session, states)
    ledger.flush()
    results.save_units(warehouse, [u for s in states if s.finished for u in s.made.values()])
    return states


def _check_failures(session: Session, broken_users: int, users: int) -> None:
    analyst, limit = session.tools.analyst, session.tools.settings.run.max_failed_share
    failed = session.report.failed_jobs = Counter(analyst.failed.values())
    jobs = failed.total() + analyst.answered.total()
    if failed.total() > limit * jobs:
        reasons = ", ".join(f"{reason} ({count})" for reason, count in failed.most_common(3))
        raise DistillError(
            f"{failed.total()} of {jobs} jobs failed, so nothing was published: {reasons}. The "
            "good answers are kept, and the next run tries the others again."
        )
    if broken_users > limit * users:
        notes = [note for step in session.report.steps.values() for note in step.notes]
        raise DistillError(
            f"{broken_users} of {users} users could not be distilled, so nothing was published. "
            + " ".join(notes[:3])
        )
