"""Doing all pending work: the users in waves, then the shared steps."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from distill.errors import DistillError
from distill.models.analysts import Limits
from distill.pipeline import backlog
from distill.pipeline.backlog import UserWork
from distill.pipeline.session import Session
from distill.pipeline.shared import distil_shared
from distill.pipeline.wave import UserState, distil_wave, user_states
from distill.store import results
from distill.store.conversations import keys_of, load_conversations, user_logs
from distill.store.ledger import StoredLedger
from distill.store.warehouse import Warehouse


@dataclass(frozen=True)
class Scope:
    """Which pending work a run takes on. None means all."""

    users: Collection[str] | None = None
    steps: Collection[str] | None = None


@dataclass
class Leftover:
    """What a run could not finish."""

    users: int = 0
    steps: set[str] = field(default_factory=set)
    broken_users: int = 0
    all_users: int = 0


def distil_pending(
    session: Session, warehouse: Warehouse, ledger: StoredLedger, scope: Scope
) -> Leftover:
    """A user's memories are replaced all at once, when all of their steps are done."""
    logs, stored = user_logs(warehouse), results.stamps(warehouse)
    results.delete_units(warehouse, backlog.unwanted_units(session, logs, stored))
    chosen = [log for log in logs if scope.users is None or log.user in scope.users]
    pending = backlog.pending_users(session, chosen, stored, scope.steps)
    left, done = Leftover(all_users=len(logs)), 0
    size, capped = session.tools.settings.run.wave_messages, session.limits != Limits()
    for wave in backlog.waves(pending, size, capped):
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
    waited_for = set() if session.erasing else left.steps
    left.steps |= distil_shared(session, warehouse, waited_for, scope.steps)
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
    ready = [state for state in states if state.finished or session.erasing]
    results.save_units(warehouse, [unit for state in ready for unit in state.made.values()])
    return states


def check_failures(session: Session, left: Leftover) -> None:
    """Stop the run before it publishes if too much went wrong."""
    analyst, limit = session.tools.analyst, session.tools.settings.run.max_failed_share
    failed = session.report.failed_jobs = Counter(analyst.failed.values())
    jobs = failed.total() + analyst.answered.total()
    if failed.total() > limit * jobs:
        reasons = ", ".join(f"{reason} ({count})" for reason, count in failed.most_common(3))
        raise DistillError(
            f"{failed.total()} of {jobs} jobs failed, so nothing was published: {reasons}. The "
            "good answers are kept, and the next run tries the others again."
        )
    if left.broken_users > limit * left.all_users:
        notes = [note for step in session.report.steps.values() for note in step.notes]
        raise DistillError(
            f"{left.broken_users} of {left.all_users} users could not be distilled, so nothing "
            "was published. " + " ".join(notes[:3])
        )
