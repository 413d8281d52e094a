"""One reader for each family of logs. Each record is recognised by its own content."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from distill.conversation import Conversation
from distill.ingest.formats import (
    calls,
    chatgpt,
    claude,
    flat,
    langfuse,
    otel,
    proxies,
    responses,
    sharegpt,
    transcripts,
)
from distill.ingest.formats.context import Context
from distill.ingest.stitching.pieces import Piece
from distill.records.fields import Record


class Family(NamedTuple):
    """Both functions take a record whose top-level names are plain, as `userid` is."""

    name: str
    recognise: Callable[[Record], bool]
    read: Callable[[Record, Context], Conversation | Piece | None]
    """None for a record that is no part of any chat, such as an embedding call."""


FAMILIES = (
    Family("native", transcripts.is_native, transcripts.read_native),
    Family("chatgpt", chatgpt.recognise, chatgpt.read),
    Family("claude", claude.recognise, claude.read),
    Family("sharegpt", sharegpt.recognise, sharegpt.read),
    Family("litellm", proxies.is_litellm, proxies.read_litellm),
    Family("helicone", proxies.is_helicone, proxies.read_helicone),
    Family("opentelemetry", otel.recognise, otel.read),
    Family("langfuse", langfuse.recognise, langfuse.read),
    Family("responses", responses.recognise, responses.read),
    Family("anthropic", calls.is_anthropic_call, calls.read),
    Family("openai", calls.recognise, calls.read),
    Family("anthropic", transcripts.is_anthropic, transcripts.read),
    Family("openai", transcripts.recognise, transcripts.read),
    Family("flat", flat.recognise, flat.read),
)
# Each family but the last needs one of these names.
_OF_OTHER_FAMILIES = {
    *("messages", "mapping", "chatmessages", "conversations", "calltype", "requestcreatedat"),
    *("traceid", "datatype", "input", "output", "htmlpath", "object", "request", "response"),
    "preferredoutput",
}


def family_of(record: Record) -> Family | None:
    if _OF_OTHER_FAMILIES.isdisjoint(record):  # spares each row of a table thirteen tests
        return FAMILIES[-1] if flat.recognise(record) else None
    return next((each for each in FAMILIES if each.recognise(record)), None)


def records_in(value: Any) -> Iterator[Any]:
    """The records in one JSON value: a page, a batch of spans or a trace holds several."""
    if isinstance(value, list):
        yield from [{"messages": value}] if value and transcripts.is_turn(value[0]) else _all(value)
    elif not isinstance(value, dict) or "messages" in value:
        yield value
    elif isinstance(value.get("data"), list) and value.keys().isdisjoint(("id", "role")):
        yield from records_in(value["data"])
    else:
        yield from otel.spans_in(value) if otel.is_batch(value) else langfuse.parts_of(value)


def _all(values: list[Any]) -> Iterator[Any]:
    for value in values:
        yield from records_in(value)
