"""Streaming the records of JSON Lines, an array, a page or documents one after another."""

import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import orjson

from distill.records.rejects import MAX_DEPTH, Unreadable
from distill.records.textstream import CHUNK_BYTES, TextStream

Located = tuple[int, Any]
"""A line number, and the value that starts there or an Unreadable."""

_SURROGATE = re.compile("[\ud800-\udfff]")
_PAGE = re.compile(
    r'\{\s*(?:"\w{1,40}"\s*:\s*(?:"[^"\\]{0,200}"|[\w.]{1,40}|\{[^{}]{0,500}\})\s*,\s*){0,10}'
    r'"(?:data|resourceSpans|resourceLogs)"\s*:\s*(?=\[)'
)
_LINE_START = re.compile(r"\n[{\[]")
_DECODER = json.JSONDecoder(strict=False)


class Gathered(list[Any]):
    """An array whose elements were read one by one, and make one record."""


def parse_json(text: str) -> Any:
    """Forgives lone surrogates, NaN and raw control characters, as loggers write them."""
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        pass
    else:
        if text.count("[") + text.count("{") > MAX_DEPTH:
            _check_depth(_with_its_tree_listed(value))
        return value
    try:
        return _repaired(json.loads(text, strict=False), 0)
    except RecursionError:
        raise Unreadable("too_deep") from None
    except ValueError:
        raise Unreadable("bad_json") from None


def looks_like_json(stream: TextStream) -> bool:
    start = stream.text[stream.at : stream.at + 100]
    return bool(re.match(r'\{|\[\s*(?:[\[\]{"\d]|$)', start)) or _has_json_lines(stream)


def json_records(
    stream: TextStream, limit: int, is_part: Callable[[Any], bool] = lambda element: False
) -> Iterator[Located]:
    """Each value, and each element where a value is too long to be on one short line.

    An array stays whole if `is_part` says that its first element means nothing on its own.
    """
    if _has_json_lines(stream):
        yield from _lines(stream, limit)
        return
    while first := stream.peek():
        if stream.held < CHUNK_BYTES:
            stream.fill()
        if page := _PAGE.match(stream.text, stream.at):
            stream.advance(page.end())
            yield from _array(stream, limit, is_part)
            stream.seek(_LINE_START, overlap=1)  # what follows the array is about paging
        elif first == "[":
            yield from _array(stream, limit, is_part)
        elif first == ",":
            stream.advance(stream.at + 1)
        else:
            yield stream.line, _value(stream, limit)


def _has_json_lines(stream: TextStream) -> bool:
    """Whether one of the first lines is a record on its own."""
    lines = stream.text[stream.at : stream.at + CHUNK_BYTES].split("\n", 20)[:20]
    if lines[0].strip() in ("[", "{") or lines[0].rstrip().endswith(("[", "},")):
        return False
    for number, line in enumerate(lines):
        if line.startswith(("{", "[") if number == 0 else '{"'):
            try:
                parse_json(line)
            except Unreadable:
                continue
            return True
    return False


def _lines(stream: TextStream, limit: int) -> Iterator[Located]:
    while stream.peek():
        number, line = stream.line, stream.read_line(limit)
        if line is None:
            yield number, Unreadable("too_large")
            continue
        try:
            yield number, parse_json(line)
        except Unreadable as error:
            unfinished = error.reason == "bad_json" and not line.endswith("\n")
            yield number, Unreadable("unfinished") if unfinished else error


def _array(stream: TextStream, limit: int, is_part: Callable[[Any], bool]) -> Iterator[Located]:
    start, elements = stream.line, _elements(stream, limit)
    for line, element in elements:
        if not is_part(element):
            yield line, element
            yield from elements
            return
        whole, size, fault = Gathered([element]), 0, None
        for _, element in elements:
            if isinstance(element, Unreadable):
                fault = fault or element
            elif not fault:
                whole.append(element)
                size += len(orjson.dumps(element))
                fault = Unreadable("too_large") if size > limit else None
        yield start, fault or whole


def _elements(stream: TextStream, limit: int) -> Iterator[Located]:
    stream.advance(stream.at + 1)
    while first := stream.peek():
        if first in ",]":
            stream.advance(stream.at + 1)
            if first == "]":
                return
            continue
        line, value = stream.line, _value(stream, limit)
        yield line, value
        if isinstance(value, Unreadable) and not stream.peek():
            return
    yield stream.line, Unreadable("unfinished")


def _value(stream: TextStream, limit: int) -> Any:
    """The value that starts here. After a broken one, move to the next line indented like it."""
    before = stream.text[max(0, stream.at - 40) : stream.at].rpartition("\n")[2]
    try:
        end = _end_of_value(stream, limit)
        text = stream.text[stream.at : end]
        stream.advance(end)
        return parse_json(text) if len(text) <= limit else Unreadable("too_large")
    except Unreadable as error:
        indent = before if before.isspace() else ""
        stream.seek(re.compile(rf"\n{indent}\{{"), overlap=len(indent) + 1)
        return error


def _end_of_value(stream: TextStream, limit: int) -> int:
    while True:
        try:
            return _DECODER.raw_decode(stream.text, stream.at)[1]
        except json.JSONDecodeError as error:
            at_end = error.pos > len(stream.text) - 10 or error.msg.startswith("Unterminated")
            if not at_end:
                raise Unreadable("bad_json") from None
            if stream.held > limit:
                raise Unreadable("too_large") from None
            if not stream.fill():
                raise Unreadable("unfinished") from None
        except RecursionError:
            raise Unreadable("too_deep") from None
        except ValueError:
            raise Unreadable("bad_json") from None


def _with_its_tree_listed(value: Any) -> Any:
    """LibreChat nests each message in the one before, so any long chat would be too deep."""
    if isinstance(value, dict) and isinstance(nodes := value.get("messagesTree"), list):
        for node in nodes:  # grows while it is walked
            if isinstance(node, dict) and isinstance(node.get("children"), list):
                nodes += node.pop("children")
    return value


def _check_depth(value: Any) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        inner = (v for each in level for v in (each.values() if type(each) is dict else each))
        if not (level := [each for each in inner if type(each) in (dict, list)]):
            return
    raise Unreadable("too_deep")


def _repaired(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise Unreadable("too_deep")
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return [_repaired(each, depth + 1) for each in value]
    if isinstance(value, dict):
        return {_repaired(key, 0): _repaired(each, depth + 1) for key, each in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, int) and abs(value) >= 1 << 63 else value
