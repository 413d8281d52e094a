"""The Vercel AI SDK's UI messages, where one of them holds a whole loop of tool calls."""

from collections.abc import Iterator
from dataclasses import replace

from distill.conversation import Conversation
from distill.ingest.admission import id_of_conversation
from distill.ingest.formats import transcripts
from distill.ingest.formats.context import Context
from distill.records.fields import Record, as_id, as_word, first, objects


def recognise(record: Record) -> bool:
    """Those without tools are plain transcripts."""
    return any("parts" in each and _tool_parts(each) for each in objects(record.get("messages")))


def read(record: Record, context: Context) -> Conversation:
    listed = [turn for each in objects(record["messages"]) for turn in (*_steps(each), each)]
    # From the dialogue alone, as for a transcript, so that it keeps the id that it is stored under.
    plain = transcripts.read(record, context)
    conversation = transcripts.read(record | {"messages": listed}, context)
    is_named = conversation.id or context.in_path.get("conversation_id")
    return conversation if is_named else replace(conversation, id=id_of_conversation(plain))


def _tool_parts(message: Record) -> list[Record]:
    return [
        each for each in objects(message.get("parts")) if {"toolCallId", "state"} <= each.keys()
    ]


def _steps(message: Record) -> Iterator[Record]:
    for part in _tool_parts(message):
        id_, failed = as_id(part["toolCallId"]), part["state"] == "output-error"
        name = part.get("toolName") or as_word(part.get("type")).removeprefix("tool-")
        call = {"id": id_, "name": name, "input": part.get("input")}
        yield {"id": f"call-{id_}", "role": "assistant", "tool_calls": [call]}
        if failed or "output" in part:
            result = {"tool_call_id": id_, "name": name, "is_error": failed}
            content = first(part, "errorText", "output")
            yield result | {"id": f"result-{id_}", "role": "tool", "content": content}
