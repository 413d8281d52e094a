"""ShareGPT's turns of `from` and `value`."""

import html
import re
from dataclasses import replace
from typing import Any

from distill.conversation import Conversation
from distill.ingest.feedback import outcome_of, score
from distill.ingest.formats import transcripts
from distill.ingest.formats.context import Context
from distill.records.fields import Record, as_list, as_object, as_word, first, objects, unpacked

_MARKUP = re.compile(r"\s*<(?:div|p|span|ol|ul|pre|h\d)\b[^<>]*>")
_FURNITURE = re.compile(r"<button\b[^<>]*>(?:[^<]|<(?!/?button))*</button>")
_BREAK = re.compile(r"<(?:br\s*/?|/(?:p|div|li|h\d|pre|tr))>")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


def recognise(record: Record) -> bool:
    turns = unpacked(record.get("conversations"))
    return isinstance(turns, list) and not any("messages" in each for each in objects(turns[:1]))


def read(record: Record, context: Context) -> Conversation:
    turns = as_list(record["conversations"])
    if chosen := unpacked(first(record, "chosen")):
        chosen = {"from": "gpt", "value": chosen} if isinstance(chosen, str) else chosen
        turns = turns + (chosen if isinstance(chosen, list) else [chosen])
    left_out = ("conversations", "chosen", "rejected", "tools", "ktotag")
    kept = {name: value for name, value in record.items() if name not in left_out}
    conversation = transcripts.read(kept | {"messages": list(map(_as_message, turns))}, context)
    if (tag := record.get("ktotag")) is None:
        return conversation
    scores = [score("kto_tag", tag)]
    metadata = conversation.metadata | {"feedback": scores}
    return replace(conversation, metadata=metadata, outcome=outcome_of(scores))


def _as_message(turn: Any) -> Any:
    if not isinstance(turn, dict):
        return turn
    speaker, value = as_word(turn.get("from")).strip().lower(), turn.get("value")
    if speaker in ("function_call", "tool_call"):
        calls = objects(value) or [as_object(value) or {"arguments": value}]
        return {"role": "assistant", "tool_calls": calls}
    if speaker not in ("human", "user") and isinstance(value, str) and _MARKUP.match(value):
        text = _TAG.sub("", _BREAK.sub("\n", _FURNITURE.sub("", value)))
        return turn | {"value": html.unescape(text).strip()}
    return turn
