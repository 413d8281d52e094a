"""Gathering a file's events into sessions, and letting every other record pass."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from distill.ingest.formats.sessions import claude_code, codex, gemini_cli
from distill.ingest.formats.sessions.session import SessionFormat
from distill.records.fields import Record
from distill.records.jsonstream import Located
from distill.records.rejects import Unreadable

FORMATS = (claude_code.FORMAT, codex.FORMAT, gemini_cli.FORMAT)
MAX_UNKNOWN_EVENTS_AT_THE_TOP = 200


@dataclass
class Session:
    format: SessionFormat
    id: str = ""
    events: list[Record] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def gathered(records: Iterable[Located], is_known: Callable[[Record], bool]) -> Iterator[Located]:
    """A session comes after its last event. Events that it skips come as `Unreadable`.

    `is_known` says that another reader takes a record, which is then no event.
    """
    session: Session | None = None
    undecided: list[Located] | None = []
    for line, record in records:
        its = _format_of(record)
        if its and not is_known(record) and (session is None or session.format is not its):
            yield from _ended(session)
            session = Session(its)
            yield from ((n, Unreadable("unknown_event")) for n, _ in undecided or ())
            undecided = None
        if session and isinstance(record, dict) and not is_known(record):
            if (use := session.format.use_of(record)) != "read":
                yield line, Unreadable(use)
                continue
            named = session.format.session_of(record) or session.id
            # A session that is forked or resumed opens with one line of the old one.
            if named != session.id and len(session.events) > 1:
                yield from _ended(session)
                session = Session(session.format)
            session.id = named
            session.events.append(record)
            session.lines.append(line)
        elif _may_wait(record, undecided) and undecided is not None and not is_known(record):
            undecided.append((line, record))
        else:
            yield from undecided or ()
            undecided = None if isinstance(record, dict) or undecided is None else []
            yield line, record
    yield from undecided or ()
    yield from _ended(session)


def _format_of(record: object) -> SessionFormat | None:
    if isinstance(record, dict) and ("type" in record or "projectHash" in record):
        return next((each for each in FORMATS if each.is_its_own(record)), None)
    return None


def _may_wait(record: object, undecided: list[Located] | None) -> bool:
    """A new version may open its files with events of a type that says nothing to us."""
    is_event = isinstance(record, dict) and "type" in record
    return is_event and len(undecided or ()) < MAX_UNKNOWN_EVENTS_AT_THE_TOP


def _ended(session: Session | None) -> Iterator[Located]:
    if session and session.events:
        yield session.lines[0], session
