"""Reading what a model sent back. Only a whole, valid reply counts as an answer."""

import json
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from distill.analysts.chat.schema import needed_fields, reply_schema, with_scalars_as_text
from distill.models.remote.prices import Tokens
from distill.wording import strings_in

_THINKING_ENDS = re.compile(r"</(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_THINKING_STARTS = re.compile(r"\s*<(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[\]}])', re.DOTALL)
MIN_LOOP_BYTES = 300
LOOP_COMPRESSION = 8
"""Prose shrinks to about a half. A text that shrinks this many times is repeating itself."""


class Flaw(StrEnum):
    CUT_OFF = "cut off"
    LOOPS = "loops"
    REFUSED = "refused"
    EMPTY = "empty"
    NOT_JSON = "not JSON"
    OFF_SCHEMA = "misses the schema"


@dataclass(frozen=True)
class Completion:
    """The parts of a chat completion that matter. Any of them may be missing from the body."""

    text: str
    cut_off: bool
    refused: bool
    thinks: bool
    tokens: Tokens | None

    @classmethod
    def from_body(cls, body: Any) -> "Completion":
        message, finish = (
            _at(body, "choices", 0, "message"),
            _at(body, "choices", 0, "finish_reason"),
        )
        text = _at(message, "content")
        if isinstance(text, list):
            text = "".join(str(_at(part, "text") or "") for part in text)
        text = text if isinstance(text, str) else ""
        return cls(
            text=text,
            cut_off=finish == "length",
            refused=finish == "content_filter" or bool(_at(message, "refusal")),
            thinks=bool(
                _THINKING_STARTS.match(text)
                or _at(message, "reasoning_content")
                or _at(message, "reasoning")
                or _at(body, "usage", "completion_tokens_details", "reasoning_tokens")
                or _unlisted_output(_at(body, "usage"))
                or (finish == "length" and not text)
            ),
            tokens=_tokens(_at(body, "usage"), _at(body, "service_tier")),
        )

    def replies(self, reply_type: type[BaseModel], labels: Sequence[str]) -> list[BaseModel | Flaw]:
        """For each job of the request, its reply or what is wrong with it."""
        if self.refused:
            return [Flaw.REFUSED] * len(labels)
        text = without_thinking(self.text)
        value, unreadable = _parse(text), Flaw.NOT_JSON if text.strip() else Flaw.EMPTY
        if value is None:
            finished = _finished_fields(text) if len(labels) > 1 else {}
            flaw = Flaw.CUT_OFF if self.cut_off else unreadable
            return [_validate(finished[n], reply_type) if n in finished else flaw for n in labels]
        if len(labels) == 1:
            return [_validate(value.get(labels[0], value), reply_type)]
        return [_validate(value.get(label), reply_type) for label in labels]


OUT_OF_ROOM = Completion("", cut_off=True, refused=False, thinks=True, tokens=None)
"""Stands for the error that OpenAI sends when reasoning has used up the room for the reply."""


def _at(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def _tokens(usage: Any, tier: Any) -> Tokens | None:
    sent, received = _at(usage, "prompt_tokens"), _at(usage, "completion_tokens")
    if not (isinstance(sent, int) and isinstance(received, int) and sent > 0 and received >= 0):
        return None
    return Tokens(
        sent,
        received + _unlisted_output(usage),
        cached=_count(usage, "prompt_tokens_details", "cached_tokens"),
        cache_written=_count(usage, "prompt_tokens_details", "cache_write_tokens")
        or _count(usage, "cache_creation_input_tokens"),
        tier=tier if isinstance(tier, str) else None,
    )


def _unlisted_output(usage: Any) -> int:
    """Some servers count reasoning only in the total, and bill it as output."""
    listed = _count(usage, "prompt_tokens") + _count(usage, "completion_tokens")
    return max(_count(usage, "total_tokens") - listed, 0)


def _count(usage: Any, *path: str) -> int:
    count = _at(usage, *path)
    return max(count, 0) if isinstance(count, int) else 0


def without_thinking(text: str) -> str:
    """Some chat templates open the block themselves, so only its end is in the reply."""
    if text.lstrip().startswith(("{", "```")):
        return text
    if end := _THINKING_ENDS.search(text):
        return text[end.end() :]
    return "" if _THINKING_STARTS.match(text) else text


def _parse(text: str) -> dict[str, Any] | None:
    """The object amid fences and chatter. An unfinished one is not closed: it lacks items."""
    for start in dict.fromkeys([text.find("{"), text.find("{", max(text.find("```"), 0))]):
        if start >= 0:
            mended = _STRING_OR_TRAILING_COMMA.sub(r"\1", text[start:])
            with suppress(ValueError, RecursionError):
                decoder = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
                return dict(decoder.raw_decode(mended)[0])
    return None


def _finished_fields(text: str) -> dict[str, Any]:
    """The replies that stand whole before the place where a packed reply breaks off."""
    with suppress(ValueError):
        fields = from_json(text[text.index("{") :].encode(errors="replace"), allow_partial=True)
        return dict(list(fields.items())[:-1])
    return {}


def _validate(value: Any, reply_type: type[BaseModel]) -> BaseModel | Flaw:
    schema = reply_schema(reply_type)
    # Defaults must not turn `{}` or {"error": …} into "nothing to remember".
    if not isinstance(value, dict) or not value.keys() & schema["properties"].keys():
        return Flaw.OFF_SCHEMA
    if not value.keys() >= needed_fields(schema):
        return Flaw.OFF_SCHEMA
    try:
        value = with_scalars_as_text(value, schema)
        encoded = json.dumps(value, ensure_ascii=False).encode(errors="replace")  # lone surrogates
        reply = reply_type.model_validate_json(encoded)
    except (ValidationError, RecursionError):
        return Flaw.OFF_SCHEMA
    return Flaw.LOOPS if any(map(_loops, strings_in(reply.model_dump()))) else reply


def _loops(text: str) -> bool:
    raw = text.encode()
    return len(raw) >= MIN_LOOP_BYTES and len(raw) > LOOP_COMPRESSION * len(zlib.compress(raw))
