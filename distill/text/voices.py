"""A message read once: whose words each stretch of it is, and its text without markup.

Steps read messages only through `read_message`. Stored messages are never changed, and a quote is
always an exact part of one, with whatever markup lies inside it.
"""

import re
import weakref
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from distill.conversation import Message, Role
from distill.text.enclosures import Enclosure, bare_code, blobs, marked_off
from distill.text.english.handover import handed_over_at
from distill.text.markup import plain_lines
from distill.text.quotes import find_quote, quotations
from distill.text.sentences import sentence_spans
from distill.text.stretch import Span, Stretch, Voice

SHOWN = (Voice.OWN, Voice.CODE, Voice.QUOTED)
"""What the speaker meant their listener to read."""
PLACEHOLDERS = {Voice.CODE: "[code]", Voice.QUOTED: "[pasted text]", Voice.DATA: "[data]"}

_read: dict[int, "Voices"] = {}
"""By the identity of a message, for as long as that lives."""


class Sentence(NamedTuple):
    text: str
    span: Span
    """Where the stored message has the same words."""
    label: int
    """How much of the text is a heading or a bold lead-in."""


class Voices:
    def __init__(self, source: str, role: Role = "user") -> None:
        self.source, self.role = source, role
        whole = Span(0, len(source))
        found = _tool_result(source, whole) if role == "tool" else _speech(source, whole)
        self.stretches = [each for each in found if each.text]
        if role == "user":  # an assistant pastes nothing, and its advice is full of "Proofread:"
            self.stretches = _with_handovers(source, self.stretches)

    @property
    def own(self) -> str:
        """The speaker's own prose. Of a tool's result, all but notes, echoes and encoded data."""
        return self._own.text

    @property
    def shown(self) -> str:
        """With the code and the pasted text."""
        return self._shown.text

    @cached_property
    def outline(self) -> str:
        """The speaker's own prose, with a placeholder where they showed something."""
        kept: list[Stretch] = []
        for each in self.stretches:
            if each.voice == Voice.OWN:
                kept.append(each)
            elif each.voice in PLACEHOLDERS and not (kept and kept[-1].voice == each.voice):
                kept.append(replace(each, text=PLACEHOLDERS[each.voice]))
        return Joined(self.source, kept).text

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Those of the speaker's own prose."""
        return [
            Sentence(
                each.text[start:end],
                each.in_source(start, end),
                max(0, each.label - start),
            )
            for each in self._own.stretches
            for start, end in sentence_spans(each.text)
        ]

    def find_own(self, quote: str) -> Span | None:
        """Where the speaker says this themselves, which is not inside a long quotation."""
        at = 0
        while found := find_quote(quote, self.own, at):
            inside = bisect_right(self._quotations, (found.start, len(self.own))) - 1
            if inside < 0 or found.end > self._quotations[inside].end:
                return self._own.in_source(found)
            at = self._quotations[inside].end
        return None

    def own_within(self, span: Span) -> str:
        """The speaker's own sentences that reach into a part of the stored message."""
        near = (s for s in self.sentences if s.span.start < span.end and s.span.end > span.start)
        return " ".join(each.text for each in near)[: 2 * (span.end - span.start)]

    def find_shown(self, quote: str) -> Span | None:
        found = find_quote(quote, self.shown)
        return found and self._shown.in_source(found)

    @cached_property
    def _own(self) -> "Joined":
        return Joined(self.source, [each for each in self.stretches if each.voice == Voice.OWN])

    @cached_property
    def _shown(self) -> "Joined":
        shown = [each for each in self.stretches if each.voice in SHOWN]
        return Joined(self.source, shown, numbered=True)

    @cached_property
    def _quotations(self) -> list[Span]:
        return [] if self.role == "tool" else quotations(self.own)


class Joined:
    """Stretches as one text. Where only white space parts two of them, it stays as it was."""

    def __init__(self, source: str, stretches: Sequence[Stretch], numbered: bool = False) -> None:
        self.stretches, self.starts = stretches, list[int]()
        self.openings = list[int]()
        """Where each stretch starts with its number, which a quote may begin with."""
        parts, size, end = list[str](), 0, 0
        for each in stretches:
            gap = source[end : each.span.start]
            lead = ("\n" if gap.strip() else gap) if parts else ""
            lead += each.marker if numbered else ""
            self.starts.append(size + len(lead))
            self.openings.append(self.starts[-1] - (len(each.marker) if numbered else 0))
            parts += [lead, each.text]
            size, end = self.starts[-1] + len(each.text), each.span.end
        self.text = "".join(parts)

    def in_source(self, span: Span) -> Span:
        def at(position: int) -> Span:
            number = max(0, bisect_right(self.openings, position) - 1)
            stretch = self.stretches[number]
            inside = min(max(0, position - self.starts[number]), len(stretch.text) - 1)
            return stretch.in_source(inside, inside + 1)

        return Span(at(span.start).start, at(span.end - 1).end)


def read_message(message: Message) -> Voices:
    key = id(message)
    if key not in _read:
        _read[key] = Voices(message.content, message.role)
        weakref.finalize(message, _read.pop, key, None)
    return _read[key]


Read = Callable[[Span], Iterable[Stretch]]


def _speech(source: str, span: Span, unwrapped: bool = False) -> Iterator[Stretch]:
    def prose(part: Span) -> Iterator[Stretch]:
        return _around(blobs(source, part), part, partial(plain_lines, source), enclosed)

    def unfenced(part: Span) -> Iterator[Stretch]:
        return _around(bare_code(source, part), part, prose, enclosed)

    def enclosed(each: Enclosure) -> Iterable[Stretch]:
        if each.voice == Voice.OWN and not unwrapped:
            return _speech(source, each.inner, unwrapped=True)
        return _verbatim(
            source, Voice.QUOTED if each.voice == Voice.OWN else each.voice, each.inner
        )

    return _around(marked_off(source, span), span, unfenced, enclosed)


def _tool_result(source: str, span: Span) -> Iterator[Stretch]:
    """It is data, whose stars and brackets are not markup."""
    others = (each for each in marked_off(source, span) if each.voice in (Voice.NOTE, Voice.ECHO))
    rest = partial(_verbatim, source, Voice.OWN)
    return _around(others, span, rest, lambda each: _verbatim(source, each.voice, each.inner))


def _verbatim(source: str, voice: Voice, span: Span) -> Iterator[Stretch]:
    return _around(
        blobs(source, span) if voice in SHOWN else (),
        span,
        lambda part: [Stretch.verbatim(voice, source, part)],
        lambda blob: [Stretch.verbatim(blob.voice, source, blob.inner)],
    )


def _around(
    enclosures: Iterable[Enclosure],
    span: Span,
    between: Read,
    inside: Callable[[Enclosure], Iterable[Stretch]],
) -> Iterator[Stretch]:
    at = span.start
    for each in enclosures:
        yield from between(Span(at, each.outer.start))
        yield from inside(each)
        at = each.outer.end
    yield from between(Span(at, span.end))


def _with_handovers(source: str, stretches: list[Stretch]) -> list[Stretch]:
    """A text that is handed over runs to the message's end, unless marks set it off."""
    for number, line in enumerate(stretches):
        at = handed_over_at(line.text) if line.voice == Voice.OWN else None
        if at is None:
            continue
        rest = [line.part(at, len(line.text)).stripped()] if at < len(line.text) else []
        first = next(iter(rest or stretches[number + 1 : number + 2]), None)
        if first is None or first.voice != Voice.OWN or _is_in_quotation_marks(first.text):
            continue
        rest += stretches[number + 1 :]
        asks = rest[-1:] if len(rest) > 1 and _is_closing_question(source, *rest[-2:]) else []
        pasted = [_as_quoted(each) for each in rest[: len(rest) - len(asks)]]
        return [*stretches[:number], *([line.part(0, at)] if at else []), *pasted, *asks]
    return stretches


def _is_in_quotation_marks(text: str) -> bool:
    return bool(re.match(r'["“][^"”]*["”]', text))


def _is_closing_question(source: str, before: Stretch, last: Stretch) -> bool:
    is_set_apart = source.count("\n", before.span.end, last.span.start) > 1
    return is_set_apart and last.text.endswith(("?", "？"))


def _as_quoted(stretch: Stretch) -> Stretch:
    return replace(stretch, voice=Voice.QUOTED) if stretch.voice == Voice.OWN else stretch
