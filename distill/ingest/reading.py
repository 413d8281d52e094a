"""One file as conversations, pieces of conversations, and rejects."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from distill.config.logs import LogSettings
from distill.conversation import Conversation
from distill.errors import UsageError
from distill.ingest.formats import family_of
from distill.ingest.formats.context import Context
from distill.ingest.formats.plugins import Converted, claimant, records_or_converted
from distill.ingest.sources import LogFile
from distill.ingest.stitching.pieces import Piece
from distill.records.archives import DAMAGE, Allowance, Member, unpack
from distill.records.delimited import Layout, csv_records, layouts
from distill.records.fields import Record, by_plain_name, plain_name
from distill.records.jsonstream import Located, json_records, looks_like_json
from distill.records.parquet import is_parquet, parquet_records
from distill.records.rejects import NotALog, Unreadable
from distill.records.textstream import TextStream
from distill.records.timestamps import AmbiguousDate

HEADER_WITHIN_ROWS = 30


class Found(NamedTuple):
    """One record. Its content is None if it is no part of any chat."""

    file: str
    line: int
    family: str
    content: Conversation | Piece | Unreadable | None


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
                context = Context(settings, member.beside)
                try:
                    for found in _read_member(member, context, allowance):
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


def _read_member(member: Member, context: Context, allowance: Allowance) -> Iterator[Found]:
    undated: Counter[tuple[str, str]] = Counter()
    for line, value in _values(member, context, allowance):
        for record in records_or_converted(value, member.name, line):
            content: Conversation | Piece | Unreadable | None
            try:
                family, content = _read_record(record, context)
            except Unreadable as error:
                family, content = "", error
            except AmbiguousDate as date:
                raise UsageError(
                    f"{member.name}, line {line}: {date} could be day first or month first. Set "
                    "`day_first = true` or `false` under [logs] in distill.toml."
                ) from None
            if isinstance(content, Piece):
                content.file, content.line = member.name, line
                content.may_be_cut = context.is_unended and content.kind == "row"
                if content.thread and not (content.at or content.id):
                    undated[content.user, content.thread] += 1
                    content.ordinal = undated[content.user, content.thread]
            yield Found(member.name, line, family, content)


def _read_record(value: Any, context: Context) -> tuple[str, Conversation | Piece | None]:
    if isinstance(value, Unreadable):
        raise value
    if isinstance(value, Converted):
        return value.format, value.read(context)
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
    elif stream.peek() and looks_like_json(stream):
        values = json_records(stream, limit)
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


def _layout_of_log(stream: TextStream, context: Context) -> Layout | None:
    if stream.text.lstrip().startswith(("{", "[")):
        return None
    near_top = (each for each in layouts(stream) if each.rows_above < HEADER_WITHIN_ROWS)
    return next((each for each in near_top if _is_header(context, each.header)), None)


def _is_header(context: Context, cells: list[str]) -> bool:
    if any(cell.lstrip().startswith(("{", "[")) or len(cell) > 200 for cell in cells):
        return False
    names = _with_known_names(dict.fromkeys(cells, ""), context)
    nested = (context.settings.fields.content or "").partition(".")
    return len(cells) > 1 and bool(
        family_of(names)
        or claimant(dict.fromkeys(cells, ""), "the header of a table")
        or "conversations" in names
        or {"request", "response"} <= names.keys()
        or (nested[1] and plain_name(nested[0]) in names)
    )
