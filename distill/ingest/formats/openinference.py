"""OpenInference's attributes, flattened by index as in OTLP or nested as in Phoenix's frames."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from distill.ingest.stitching.pieces import Kind
from distill.records.fields import Record, as_word, unpacked
from distill.records.rejects import Unreadable

SPAN_KIND = "openinference.span.kind"
_KINDS: dict[str, Kind] = {"LLM": "chat", "TOOL": "tool", "AGENT": "agent", "CHAIN": "agent"}
_FIELD = re.compile(
    r"(\d{1,9})\.message\.(?:(tool_calls|contents)\.(\d{1,9})\.\w+\.(?:function\.)?)?(.+)"
)


def kind_of(attributes: Record) -> Kind | None:
    kind = as_word(attributes.get(SPAN_KIND)).upper()
    return _KINDS.get(kind, "other") if kind else None


def side_of(attributes: Record, side: str) -> list[Record] | str:
    """The "input" or "output" messages, or the plain text that a chain took or gave."""
    prefix = f"llm.{side}_messages"
    listed = unpacked(attributes.get(prefix))
    if listed and isinstance(listed, str):
        raise Unreadable("bad_message")
    turns: dict[int, Record] = defaultdict(dict)
    lists: dict[tuple[int, str, int], Record] = defaultdict(dict)
    for name, value in (dict(flattened(listed, prefix)) | attributes).items():
        if name.startswith(prefix) and (found := _FIELD.fullmatch(name, len(prefix) + 1)):
            number, inner, position, field = found.groups()
            target = lists[int(number), inner, int(position)] if inner else turns[int(number)]
            target[field] = value
    for (number, inner, _), item in sorted(lists.items()):
        name = "content" if inner == "contents" else inner
        if not isinstance(turns[number].get(name), list):
            turns[number][name] = []
        turns[number][name].append(item)
    text = attributes.get(f"{side}.value")
    is_text = kind_of(attributes) == "agent" and isinstance(unpacked(text), str)
    return [turn for _, turn in sorted(turns.items())] or (as_word(text) if is_text else "")


def flattened(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from flattened(each, f"{name}.{key}" if name else str(key))
    elif value is not None:
        yield name, value
