"""A stretch of a message in one voice, and the way back from its plain text to the stored one."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple


class Voice(StrEnum):
    OWN = "own"
    CODE = "code"
    QUOTED = "quoted"
    """Pasted, forwarded, or handed over to be worked on."""
    NOTE = "note"
    """Put in by the harness that runs the agent."""
    ECHO = "echo"
    """Our own context, logged back to us."""
    DATA = "data"
    """An encoded file or the like, which holds no words."""


class Span(NamedTuple):
    start: int
    end: int


def blanked(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """The text without some parts, and with all else in its place."""
    for start, end in spans:
        text = text[:start] + filler * (end - start) + text[end:]
    return text


class Anchor(NamedTuple):
    at: int
    """Where a run of the plain text starts."""
    source: Span


@dataclass(slots=True)
class Stretch:
    voice: Voice
    text: str = ""
    anchors: list[Anchor] = field(default_factory=list)
    label: int = 0
    """How much of the text is a heading or a bold lead-in, where capitals mark no name."""
    marker: str = ""
    """The "2. " of a numbered item, which is no part of its text."""

    @classmethod
    def verbatim(cls, voice: Voice, source: str, span: Span) -> "Stretch":
        return cls(voice, source[span.start : span.end], [Anchor(0, span)]).stripped()

    @property
    def span(self) -> Span:
        return self.in_source(0, len(self.text))

    def in_source(self, start: int, end: int) -> Span:
        """Where a part of the text stands in the stored message, with any markup inside it."""
        first, last = self.anchors[self._run_at(start)], self._run_at(max(start, end - 1))
        at, source = self.anchors[last]
        run_end = self.anchors[last + 1].at if last + 1 < len(self.anchors) else len(self.text)
        return Span(
            min(first.source.start + start - first.at, first.source.end),
            source.end if end == run_end else min(source.start + end - at, source.end),
        )

    def part(self, start: int, end: int, voice: Voice | None = None) -> "Stretch":
        runs = self.anchors[self._run_at(start) : self._run_at(max(start, end - 1)) + 1]
        edges = [start, *(each.at for each in runs[1:]), end]
        anchors = [Anchor(a - start, self.in_source(a, b)) for a, b in pairwise(edges)]
        label, marker = max(0, self.label - start), "" if start else self.marker
        return Stretch(voice or self.voice, self.text[start:end], anchors, label, marker)

    def stripped(self) -> "Stretch":
        text = self.text.strip()
        start = len(self.text) - len(self.text.lstrip()) if text else 0
        return self if text == self.text else self.part(start, start + len(text))

    def _run_at(self, position: int) -> int:
        return bisect_right(self.anchors, position, key=lambda each: each.at) - 1
