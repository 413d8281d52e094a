"""Pending work: what should exist, less what does."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from distill.hashing import fingerprint
from distill.journal import Entry
from distill.pipeline.session import Session
from distill.steps.step import UserStep
from distill.store.conversations import UserLog
from distill.store.results import EVERYBODY, Stamp

Stamps = Mapping[tuple[str, str], Stamp]


@dataclass(frozen=True)
class UserWork:
    log: UserLog
    journal: list[Entry]
    fingerprints: dict[str, str]
    """What each step that has to be done for this user will be made from."""


def user_steps(session: Session, user: str) -> list[UserStep]:
    guest = session.tools.settings.logs.is_guest(user)
    return [s for s in session.steps if isinstance(s, UserStep) and (s.guests or not guest)]


def pending_users(
    session: Session, logs: Sequence[UserLog], stored: Stamps, steps: Collection[str] | None = None
) -> list[UserWork]:
    """The users with work to do in the given steps, by default in any, in the order of `logs`."""
    journals = defaultdict(list)
    for entry in session.journal:
        journals[entry.user].append(entry)
    pending = []
    for log in logs:
        journal = journals.get(log.user, [])
        guest = session.tools.settings.logs.is_guest(log.user)
        wanted: dict[str, str] = {}
        stale: dict[str, str] = {}
        for step in user_steps(session, log.user):
            entries = [entry.id for entry in journal if step.obeys(entry)]
            needs = [wanted.get(name) for name in step.needs]
            wanted[step.name] = fingerprint(session.recipe(step), log.digest, guest, entries, needs)
            stamp = stored.get((step.name, log.user))
            current = stamp and stamp.complete and stamp.fingerprint == wanted[step.name]
            chosen = steps is None or step.name in steps
            if chosen and (not current or stale.keys() & step.needs):
                stale[step.name] = wanted[step.name]
        if stale:
            pending.append(UserWork(log, journal, stale))
    return pending


def unwanted_units(
    session: Session, logs: Sequence[UserLog], stored: Stamps
) -> list[tuple[str, str]]:
    """Stored results whose user is gone or whose step is switched off."""
    wanted = {(step.name, log.user) for log in logs for step in user_steps(session, log.user)}
    wanted |= {(step.name, EVERYBODY) for step in session.steps}
    return [key for key in stored if key not in wanted]


def waves(pending: Sequence[UserWork], messages: int, capped: bool) -> Iterator[list[UserWork]]:
    """Consecutive groups of users with about so many messages each.

    Under a cap they start with one user and double, so that the budget finishes some users instead
    of starting them all.
    """
    wave, size, limit = [], 0, 1 if capped else messages
    for work in pending:
        wave.append(work)
        size += work.log.messages
        if size >= limit:
            yield wave
            wave, size, limit = [], 0, min(messages, 2 * size)
    if wave:
        yield wave
