"""One file as conversations, pieces of conversations, and rejects."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from distill.config.logs import LogSettings
from distill.conversation import Conversation
from distill.errors import UsageError
from distill.ingest.formats import family_of, is_turn
from distill.ingest.formats.context import Context
from distill.ingest.formats.plugins import Converted, claimant, records_or_converted
from distill.ingest.formats.scripts import is_script
from distill.ingest.formats.sessions.gathering import Session, gathered
from distill.ingest.sources import LogFile
from distill.ingest.stitching.pieces import Piece
from distill.records.archives import DAMAGE, Allowance, Member, unpack
from distill.records.delimited import Layout, csv_records, layouts
from distill.records.fields import Record, by_plain_name, plain_name
from distill.records.jsonstream import Gathered, Located, json_records, looks_like_json
from distill.records.parquet import is_parquet, parquet_records
from distill.records.rejects import NotALog, Unreadable
from distill.records.textstream import TextStream
from distill.records.timestamps import AmbiguousDate

HEADER_WITHIN_ROWS = 30
_KNOWN_BY_THEIR_CELLS = (
    {"request", "response"},
    {"userid", "chat"},
    {"id", "sessionid", "message"},
)


class Found(NamedTuple):
    """One record. Its content is None if it is no part of any chat."""

    file: str
    line: int
    family: str
    content: Conversation | Piece | Unreadable | None
    further_lines: Sequence[int] = ()
    """Those of a session's other events."""
    was_rows: bool = False
    """Whether it is an indented list of messages, each of which could pass for a table's row."""


def read_file(
    file: LogFile,
    settings: LogSettings,
    note: Callable[[str], None] = lambda why: None,
    assumed: dict[str, str] | None = None,
) -> Iterator[Found]:
    """Every record of the file. What is no log is an error if it was named, and else a note.

    `assumed` is given the name of each member that is not Unicode, with the encoding taken.
    """
    line = 0
    try:
        with file.open() as stream:
            allowance = Allowance(file.name, file.size, settings.max_expansion)
            for member in unpack(Member(file.name, stream, file.beside), allowance):
                context = Context(settings, member.name, member.beside)
                try:
                    for found in read_values(_values(member, context, allowance), context):
                        line = found.line
                        if context.assumed_encoding and assumed is not None:
                            assumed[member.name] = context.assumed_encoding
                        yield found
                except NotALog as error:
                    if not member.in_zip:
                        raise
                    note(str(error))
    except NotALog as error:
        if file.named:
            raise
        note(str(error))
    except (*DAMAGE, Unreadable):
        yield Found(file.name, line + 1, "", Unreadable("damaged"))


def read_values(values: Iterable[Located], context: Context) -> Iterator[Found]:
    """The records in the values of one file or one table of a database."""
    undated: Counter[tuple[str, str]] = Counter()
    records = (
        (line, record)
        for line, value in values
        for record in records_or_converted(value, context, line)
    )
    for line, record in gathered(records, partial(is_known, context=context)):
        content: Conversation | Piece | Unreadable | None
        try:
            family, content = _read_record(record, context)
        except Unreadable as error:
            family, content = "", error
        except AmbiguousDate as date:
            raise UsageError(
                f"{context.name}, line {line}: {date} could be day first or month first. Set "
                "`day_first = true` or `false` under [logs] in distill.toml."
            ) from None
        if context.in_path and isinstance(content, Conversation | Piece):
            content = _named_by_path(content, context.in_path)
        if isinstance(content, Piece):
            content.file, content.line = context.name, line
            content.may_be_cut = context.is_unended and content.kind == "row"
            if content.thread and not (content.at or content.id):
                undated[content.user, content.thread] += 1
                content.ordinal = undated[content.user, content.thread]
        further = record.lines[1:] if isinstance(record, Session) else ()
        was_rows = isinstance(record, dict) and isinstance(record.get("messages"), Gathered)
        yield Found(context.name, line, family, content, further, was_rows)


def is_known(record: Record, context: Context) -> bool:
    return family_of(_with_known_names(record, context)) is not None


def is_header(cells: list[str], context: Context) -> bool:
    """Whether a table with these columns may hold conversations."""
    if any(cell.lstrip().startswith(("{", "[")) or len(cell) > 200 for cell in cells):
        return False
    names = _with_known_names(dict.fromkeys(cells, ""), context)
    nested = (context.settings.fields.content or "").partition(".")
    return len(cells) > 1 and bool(
        family_of(names)
        or claimant(dict.fromkeys(cells, ""), "the header of a table")
        or "conversations" in names
        or any(each <= names.keys() for each in _KNOWN_BY_THEIR_CELLS)
        or (nested[1] and plain_name(nested[0]) in names)
    )


def _named_by_path(content: Conversation | Piece, named: dict[str, str]) -> Conversation | Piece:
    """What a record says of itself comes first."""
    user, id_ = content.user or named.get("user_id", ""), named.get("conversation_id", "")
    if isinstance(content, Conversation):
        return replace(content, id=content.id or id_, user=user)
    if id_ and (content.is_doubtful or not content.thread):
        content.thread, content.is_doubtful = id_, False
    return replace(content, user=user)


def _read_record(value: Any, context: Context) -> tuple[str, Conversation | Piece | None]:
    if isinstance(value, Unreadable):
        raise value
    if isinstance(value, Converted):
        return value.format, value.read(context)
    if isinstance(value, Session):
        return value.format.name, value.format.read(value.events, context)
    record = _with_known_names(value, context) if isinstance(value, dict) else {}
    if family := family_of(record):
        return family.name, family.read(record, context)
    raise Unreadable("unknown_format")


def _with_known_names(record: Record, context: Context) -> Record:
    fields = context.settings.fields
    record = context.renamed(record, *fields.model_fields_set)
    plain = by_plain_name(record)
    if fields.conversation_id and "messages" in plain and plain.get("conversationid"):
        plain["id"] = plain["conversationid"]
    return plain


def _values(member: Member, context: Context, allowance: Allowance) -> Iterator[Located]:
    if is_parquet(member.stream):
        yield from parquet_records(member.stream, allowance)
        return
    limit = context.settings.max_record_mb << 20
    stream = TextStream(member.name, member.stream, context.settings.encoding)
    if not stream.text.strip("\ufeff\x00\x1a \t\r\n") and stream.ended:
        values: Iterator[Located] = iter(())
    elif layout := _layout_of_log(stream, context):
        values = csv_records(member.name, stream, layout, limit)
    elif is_script(stream.text[:1000], context.roles):
        values = _whole_text(stream, limit)
    elif stream.peek() and looks_like_json(stream):
        values = json_records(stream, limit, partial(_is_of_one_conversation, context=context))
    else:
        raise NotALog(
            f"{member.name} is not JSON, nor a table with a column of roles and one of texts. "
            "Name unusual columns in [logs.fields]."
        )
    last: Any = None
    for line, last in values:
        context.is_unended, context.assumed_encoding = stream.is_unended, stream.assumed_encoding
        yield line, last
    if stream.is_cut and not (isinstance(last, Unreadable) and last.reason == "unfinished"):
        yield stream.line, Unreadable("unfinished")


def _whole_text(stream: TextStream, limit: int) -> Iterator[Located]:
    while stream.held <= limit and stream.fill():
        continue
    yield 1, {"messages": stream.text} if stream.held <= limit else Unreadable("too_large")


def _is_of_one_conversation(element: Any, context: Context) -> bool:
    is_claimed = isinstance(element, dict) and claimant(element, context.name)
    return not is_claimed and is_turn(element, context)


def _layout_of_log(stream: TextStream, context: Context) -> Layout | None:
    if stream.text.lstrip().startswith(("{", "[")):
        return None
    near_top = (each for each in layouts(stream) if each.rows_above < HEADER_WITHIN_ROWS)
    return next((each for each in near_top if is_header(each.header, context)), None)
