"""Taking values out of records whose shape nobody has promised."""

import re
from collections.abc import Container
from functools import lru_cache
from typing import Any

import orjson

from distill.records.jsonstream import parse_json
from distill.records.rejects import Unreadable

Record = dict[str, Any]
MAX_ID_CHARS = 1000
MAX_TAGS = 50
THREAD_NAMES = ("conversationid", "sessionid", "threadid", "chatid", "dialogueid", "ticketid")
USER_NAMES = ("userid", "customerid", "enduserid", "enduser", "user", "safetyidentifier")
TIME_NAMES = (
    "createdat",
    "timestamp",
    "sentat",
    "created",
    "startedat",
    "datetime",
    "date",
    "time",
)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """One spelling for "User ID", "user_id" and "userId"."""
    return re.sub(r"[\s_\-\ufeff]", "", name).casefold()


class PlainRecord(Record):
    """A record by plain names, which remembers how they were spelt."""

    spelt: Record


def by_plain_name(record: Record) -> PlainRecord:
    plain = PlainRecord(zip(map(plain_name, record), record.values(), strict=True))
    plain.spelt = record
    return plain


def other_values(record: Record, known: Container[str]) -> Record:
    """The single values and tags that no reader takes, as they are named, to keep as metadata."""
    return {
        name: value
        for name, value in (record.spelt if isinstance(record, PlainRecord) else record).items()
        if plain_name(name) not in known and _is_label(value)
    }


def _is_label(value: Any) -> bool:
    if isinstance(value, list):
        return 0 < len(value) <= MAX_TAGS and all(isinstance(each, str) for each in value)
    return value != "" and isinstance(value, str | int | float)


def first(record: Record, *names: str) -> Any:
    """The first of these fields that is neither missing, null nor an empty string."""
    for name in names:
        if (value := record.get(name)) is not None and value != "":
            return value
    return None


def at_path(record: Any, path: str) -> Any:
    """The value at "a.b.c", however each name is spelt. A name may itself hold dots."""
    fields = by_plain_name(as_object(record))
    if plain_name(path) in fields or "." not in path:
        return fields.get(plain_name(path))
    head, _, rest = path.partition(".")
    return at_path(fields.get(plain_name(head)), rest)


def unpacked(value: Any) -> Any:
    """A body that was logged as a JSON string, parsed. Anything else as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "[", '"'):
        try:
            return parse_json(value)
        except Unreadable:
            return value
    return value


def as_object(value: Any) -> Record:
    if not isinstance(value, dict):
        value = unpacked(unpacked(value))
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    if not isinstance(value, list):
        value = unpacked(value)
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[Record]:
    return [each for each in as_list(value) if isinstance(each, dict)]


def as_word(value: Any) -> str:
    """A type, status or name; "" for anything that is not a string."""
    return value if isinstance(value, str) else ""


def as_text(value: Any) -> str:
    """A string as it is, null as "", and anything else as JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return orjson.dumps(value).decode()
    except orjson.JSONEncodeError:
        raise Unreadable("too_deep") from None


def as_id(value: Any) -> str:
    """An id as text; "" where there is none."""
    if isinstance(value, str):
        if len(value) <= MAX_ID_CHARS and not ("E+" in value and _ROUNDED.fullmatch(value)):
            return value.strip()
    elif value is None:
        return ""
    elif type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53):
        return str(int(value))
    raise Unreadable("bad_id")
