"""The examples, read from the notation that README.md describes.

As a program, it names the malformed lines of the files that it is given.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from distill.analysts.local.read_cards import labels

_SPAN = re.compile(r"\[\[(.*?)::(.*?)\]\]", re.DOTALL)
_MARKED = re.compile(r"\{[^{}]+\}|\*[^*]+\*|<[^<>]+>|~[^~]+~|\^[^^]+\^")
_PARTS = {"{": "value", "*": "attribute", "<": "scope", "~": "relationship", "^": "name"}
_ROLES = {"U": "user", "F": "friend", "A": "assistant"}


class Marked(NamedTuple):
    start: int
    end: int
    labels: dict[str, str]
    """A label for each head that applies."""


class Message(NamedTuple):
    role: str
    before: str
    text: str
    spans: list[Marked]
    parts: list[Marked]
    parts_before: list[Marked]


class Pair(NamedTuple):
    relation: str
    earlier: str
    later: str


def read_examples(*paths: Path) -> list[Message | Pair]:
    return [parse(line) for path in paths for _, line in _lines(path)]


def parse(line: str) -> Message | Pair:
    first, second, third = (each.strip().replace("\\n", "\n") for each in line.split("|", 2))
    if first in labels.RELATIONS:
        return Pair(first, second, third)
    if first not in _ROLES:
        raise ValueError(f"{first!r} is neither a role nor a relation")
    text, spans, parts = "", [], list[Marked]()
    pieces = _SPAN.split(third)
    for number, piece in enumerate(pieces):
        if number % 3 != 2:
            start, text = len(text), _unmarked(piece, text, parts)
        if number % 3 == 1:
            spans.append(Marked(start, len(text), _labels(pieces[number + 1].split())))
    before = _unmarked(second, "", parts_before := list[Marked]())
    if any(mark in text + before for mark in ("[[", "]]", "::", *"{}*<>~^")):
        raise ValueError("a mark is unpaired or nested")
    return Message(_ROLES[first], before, text, spans, parts, parts_before)


def _unmarked(piece: str, text: str, parts: list[Marked]) -> str:
    """The text with a further piece, whose marks go into `parts`."""
    at = 0
    for mark in _MARKED.finditer(piece):
        text += piece[at : mark.start()]
        parts.append(Marked(len(text), len(text) + len(mark[0]) - 2, {"part": _PARTS[mark[0][0]]}))
        text, at = text + mark[0][1:-1], mark.end()
    return text + piece[at:]


def _labels(words: list[str]) -> dict[str, str]:
    found = {}
    for word in words:
        heads = [head for head, known in labels.OF_A_SPAN.items() if word in known]
        if not heads or heads[0] in found:
            raise ValueError(f"the label {word!r} is unknown, or one too many")
        found[heads[0]] = word
    if "kind" not in found or (found["kind"] == "fact") != ("subject" in found):
        raise ValueError("a span needs a kind, and a subject if and only if it is a fact")
    return {head: labels.OF_A_SPAN[head][0] for head in labels.FLAGS} | found


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    numbered = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    return ((n, line) for n, line in numbered if line.strip() and not line.startswith("#"))


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        for number, line in _lines(path):
            try:
                parse(line)
            except ValueError as error:
                print(f"{path}:{number}: {error}")
