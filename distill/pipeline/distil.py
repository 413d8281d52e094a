"""Doing all pending work: the users in waves, then the shared steps."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from distill.errors import DistillError
from distill.pipeline import backlog
from distill.pipeline.backlog import UserWork
from distill.pipeline.cluster.dispatch import distil_on_cluster
from distill.pipeline.session import Session
from distill.pipeline.shared import distil_shared
from distill.pipeline.wave import Wave, advance
from distill.snapshot.manifest import user_hash
from distill.store import results
from distill.store.conversations import user_logs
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
    if not session.capped:  # stored side by side, the users of a shard are read back in one piece
        shards = session.tools.settings.publish.shards
        pending.sort(key=lambda work: user_hash(work.log.user) % shards)
    left, done = Leftover(all_users=len(logs)), 0
    # An erasure must see which ledger entries are used, and cannot depend on a cluster being up.
    spread = pending and session.tools.settings.run.scheduler and not session.erasing
    distil = distil_on_cluster if spread else _distil_here
    if pending:
        session.observer.progress("users", 0, len(pending))
    for wave in distil(session, warehouse, ledger, pending):
        ledger.flush()
        finished = wave.finished
        results.save_rows(warehouse, wave.made if session.erasing else wave.made.only(finished))
        left.broken_users += len(wave.broken)
        for work in wave.users:
            if work.log.user not in finished and work.log.user not in wave.broken:
                left.users += 1
                left.steps |= work.fingerprints.keys()
        done += len(wave.users)
        session.observer.progress("users", done, len(pending))
    waited_for = set() if session.erasing else left.steps
    left.steps |= distil_shared(session, warehouse, waited_for, scope.steps)
    return left


def _distil_here(
    session: Session, warehouse: Warehouse, ledger: StoredLedger, pending: Sequence[UserWork]
) -> Iterator[Wave]:
    for users in backlog.waves(pending, session.tools.settings.run.wave_messages, session.capped):
        if session.out_of_time:
            yield Wave(users)
            continue
        wave = Wave.load(session, warehouse, users)
        with ledger.holding(work.log.user for work in users):
            wave.made, wave.broken = advance(session, wave)
        yield wave


def check_failures(session: Session, left: Leftover) -> None:
    """Stop the run before it publishes if too much went wrong."""
    analyst, limit = session.tools.analyst, session.tools.settings.run.max_failed_share
    failed = session.report.failed_jobs = Counter(analyst.failed.values())
    jobs = failed.total() + len(analyst.served)
    if failed.total() > limit * jobs:
        reasons = ", ".join(f"{reason} ({count})" for reason, count in failed.most_common(3))
        raise DistillError(
            f"{failed.total()} of {jobs} jobs failed, so nothing was published: {reasons}. The "
            "good answers are kept, and the next run tries the others again."
        )
    if left.broken_users > limit * left.all_users:
        notes = [note for step in session.report.steps.values() for note in step.notes]
        public = (
            f"{left.broken_users} of {left.all_users} users could not be distilled, so nothing "
            "was published."
        )
        raise DistillError(" ".join([public, *notes[:3]]), public=public)
