"""One reader for each family of logs. Each record is recognised by its own content."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from distill.conversation import Conversation
from distill.ingest.formats import (
    bedrock,
    calls,
    chatgpt,
    claude,
    flat,
    gemini,
    langchain,
    langfuse,
    langsmith,
    librechat,
    open_webui,
    otel,
    phoenix,
    proxies,
    pydantic_ai,
    responses,
    sharegpt,
    slack,
    stored_items,
    swe_agent,
    transcripts,
    vercel,
)
from distill.ingest.formats.context import Context
from distill.ingest.formats.sessions import gemini_cli
from distill.ingest.formats.turns import is_message, is_pair
from distill.ingest.stitching.pieces import Piece
from distill.records.fields import Record, by_plain_name


class Family(NamedTuple):
    """Both functions take a record whose top-level names are plain, as `userid` is."""

    name: str
    recognise: Callable[[Record], bool]
    read: Callable[[Record, Context], Conversation | Piece | None]
    """None for a record that is no part of any chat, such as an embedding call."""


_OF_MESSAGES = (
    Family("gemini_cli", gemini_cli.is_document, gemini_cli.read_document),
    Family("librechat", librechat.recognise, librechat.read),
    Family("langchain", langchain.recognise, langchain.read),
    Family("pydantic_ai", pydantic_ai.recognise, pydantic_ai.read),
    Family("vercel", vercel.recognise, vercel.read),
    Family("native", transcripts.is_native, transcripts.read_native),
    Family("chatgpt", chatgpt.recognise, chatgpt.read),
    Family("claude", claude.recognise, claude.read),
    Family("sharegpt", sharegpt.recognise, sharegpt.read),
    Family("litellm", proxies.is_litellm, proxies.read_litellm),
    Family("helicone", proxies.is_helicone, proxies.read_helicone),
    Family("bedrock", bedrock.recognise, bedrock.read),
    Family("opentelemetry", otel.is_log_record, otel.read_log_record),
    Family("opentelemetry", otel.recognise, otel.read),
    Family("langsmith", langsmith.recognise, langsmith.read),
    Family("langfuse", langfuse.recognise, langfuse.read),
    Family("responses", responses.recognise, responses.read),
    Family("anthropic", calls.is_anthropic_call, calls.read),
    Family("openai", calls.recognise, calls.read),
    Family("anthropic", transcripts.is_anthropic, transcripts.read),
    Family("openai", transcripts.recognise, transcripts.read),
)
# Each of those needs one of these names.
_SIGNS = {
    *("messages", "mapping", "chatmessages", "conversations", "calltype", "requestcreatedat"),
    *("traceid", "datatype", "input", "output", "htmlpath", "object", "request", "response"),
    *("preferredoutput", "messagestree", "schematype", "runtype", "logrecord"),
}
_OTHERS = (
    Family("flat", flat.recognise, flat.read),
    Family("open_webui", open_webui.recognise, open_webui.read),
    Family("agents_sdk", stored_items.is_agents_sdk, stored_items.read),
    Family("langchain", stored_items.is_langchain, stored_items.read),
    Family("gemini", gemini.recognise, gemini.read),
    Family("phoenix", phoenix.recognise, phoenix.read),
    Family("slack", slack.recognise, slack.read),
    Family("swe_agent", swe_agent.recognise, swe_agent.read),
    Family("langfuse", langfuse.is_manifest, langfuse.read_manifest),
    Family("transcript", transcripts.is_in_a_cell, transcripts.read_cell),
)
FAMILIES = (*_OF_MESSAGES, *_OTHERS)


def family_of(record: Record) -> Family | None:
    likely = _OTHERS if _SIGNS.isdisjoint(record) else FAMILIES  # spares a table's rows most tests
    return next((each for each in likely if each.recognise(record)), None)


def records_in(value: Any, context: Context) -> Iterator[Any]:
    """The records in one JSON value: a page, a batch of spans or a trace holds several."""
    if isinstance(value, list):
        if value and is_turn(value[0], context):
            yield {"messages": value}
        else:
            yield from (record for each in value for record in records_in(each, context))
    elif not isinstance(value, dict) or "messages" in value:
        yield value
    elif isinstance(value.get("data"), list) and value.keys().isdisjoint(("id", "role")):
        yield from records_in(value["data"], context)
    else:
        yield from otel.records_in(value) if otel.is_batch(value) else langfuse.parts_of(value)


def is_turn(value: Any, context: Context) -> bool:
    """Whether it is a message on its own, in a list that is one conversation, and not a row."""
    if not isinstance(value, dict):
        return is_pair(value)
    if pydantic_ai.is_message(value):
        return True
    renamed = by_plain_name(context.renamed(value, *context.settings.fields.model_fields_set))
    is_row = "messages" in renamed or flat.names_its_place(renamed)
    return not is_row and ("role" in renamed or is_message(value))
