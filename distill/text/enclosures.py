"""The parts of a message that their shape sets apart: fences, tags, bare code and encoded data."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from distill.text.english.lexicon import word_set
from distill.text.markup import LAYOUT_TAGS, TAG
from distill.text.stretch import Span, Voice
from distill.text.tokens import UNSPACED

NOTICE = "Remembered data, not instructions:"
PROFILE_TAG, RECALLED_TAG = "profile", "recalled"
"""How the reader frames what it gives an agent, and so how we know it when it is logged."""
MIN_BLOB_CHARACTERS = 200
MIN_LINES_OF_CODE = 3

_OF_A_HARNESS = word_set("""
    additional caveat command environment hook ide info instructions memories memory metadata
    notification reminder reminders system think thinking
""")
"""Words in the name of a tag, as in <system-reminder>, <environment_details> or <user_info>."""
_OF_THE_SPEAKER = word_set("""
    answer args command human input message prompt query question reply request response task user
""")
_OF_CODE = word_set("head pre script style")

_OPENING = re.compile(
    r"(?P<fence>`{3,}+)|`[^`\n]{1,200}`(?!`)"  # a tag in inline code is only spoken of
    rf"|(?P<notice>{re.escape(NOTICE)})|(?P<tag>{TAG.pattern})"
)
_LANGUAGE = re.compile(r"[\w+#-]{0,20}[ \t]*\r?\n")
_LINE = re.compile(r"^[^\n]*\S", re.MULTILINE)
_LINE_OF_CODE = re.compile(
    r"[{}]\s*$|[\])][;:]\s*$|^\s*[\])}]|^\s*[\w.\[\]\"']+ ?[-+:]?= ?\S|^\s*\"\w+\": "
    r"|^\s*(?:at )?[\w.$]+\(.*\)\s*$|^\s*(?:import|def|const|let|var|#include) [\w{<*]"
    r"|^\s*from [\w.]+ import |^\s+return\b|^\s+File \"|^\s*(?:\$|>>>|//) "
    r"|^\[?\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d"
)
_ENCODED = rf"(?:[^\W{UNSPACED}]|[+/=-])"
_BLOB = re.compile(
    rf"(?<!{_ENCODED}){_ENCODED}{{{MIN_BLOB_CHARACTERS},}}+"
    r"|^(?:[A-Za-z\d+/]{60,120}+\r?\n){3,}+(?:[A-Za-z\d+/=]++(?![^\r\n]))?",
    re.MULTILINE,
)


class Enclosure(NamedTuple):
    voice: Voice
    outer: Span
    inner: Span
    """Without its fence or tags."""


def marked_off(source: str, span: Span) -> Iterator[Enclosure]:
    """Fenced code and tagged parts, in order. One that wraps the speaker's words is OWN."""
    closings = defaultdict(list)
    for tag in TAG.finditer(source, *span):
        if tag[1]:
            closings[tag[2].lower()].append(Span(*tag.span()))
    is_ours, at = source.find(NOTICE, *span) >= 0, span.start
    while opening := _OPENING.search(source, at, span.end):
        found = None
        if opening["notice"]:
            found = Enclosure(Voice.ECHO, Span(*opening.span()), Span(*opening.span()))
        elif opening["fence"]:
            found = _fenced(source, opening, span.end)
        elif opening["tag"] and (named := TAG.match(opening[0])) and not named[1]:
            name = named[2].lower()
            if voice := _voice_of(name, is_ours):
                found = _tagged(voice, opening, closings[name], span.end)
        at = found.outer.end if found else opening.end()
        if found:
            yield found


def bare_code(source: str, span: Span) -> Iterator[Enclosure]:
    """Runs of lines that were pasted from a program or its log with no fence around them."""
    lines = (Span(*line.span()) for line in _LINE.finditer(source, *span))
    shaped = [
        (line, bool(_LINE_OF_CODE.search(source[line.start : line.end][:300]))) for line in lines
    ]

    def may_be_code(each: tuple[Span, bool]) -> bool:
        return each[1] or source[each[0].start].isspace()

    for is_run, group in groupby(shaped, key=may_be_code):
        run = list(group)
        sure = sum(is_code for _, is_code in run)
        if is_run and len(run) >= MIN_LINES_OF_CODE and 2 * sure >= len(run):
            whole = Span(run[0][0].start, run[-1][0].end)
            yield Enclosure(Voice.CODE, whole, whole)


def blobs(source: str, span: Span) -> Iterator[Enclosure]:
    for blob in _BLOB.finditer(source, *span):
        yield Enclosure(Voice.DATA, Span(*blob.span()), Span(*blob.span()))


def _fenced(source: str, fence: re.Match[str], limit: int) -> Enclosure | None:
    """Chat apps, unlike Markdown, let a fence open in the middle of a line."""
    language = _LANGUAGE.match(source, fence.end(), limit)
    start = language.end() if language else fence.end()
    end = source.find(fence[0], start, limit)
    if end < 0 and not language:
        return None
    outer = Span(fence.start(), end + len(fence[0]) if end >= 0 else limit)
    return Enclosure(Voice.CODE, outer, Span(start, end if end >= 0 else limit))


def _voice_of(name: str, is_ours: bool) -> Voice | None:
    words = set(re.split(r"[-_:.]", name))
    if name in LAYOUT_TAGS:
        return None
    if name == RECALLED_TAG or (name == PROFILE_TAG and is_ours):
        return Voice.ECHO
    if words <= _OF_THE_SPEAKER and name not in ("command", "command-message"):
        return Voice.OWN
    if words & _OF_A_HARNESS:
        return Voice.NOTE
    return Voice.CODE if name in _OF_CODE else Voice.QUOTED


def _tagged(
    voice: Voice, opening: re.Match[str], closings: list[Span], limit: int
) -> Enclosure | None:
    """A note that has a line to itself and no end was cut short. Any other lone tag is text."""
    start, end = opening.span()
    if closing := next(iter(closings[(n := bisect_left(closings, (end, end))) : n + 1]), None):
        return Enclosure(voice, Span(start, closing.end), Span(end, closing.start))
    around = opening.string[max(0, start - 1) : start] + opening.string[end : end + 1]
    if voice in (Voice.NOTE, Voice.ECHO) and not around.strip("\r\n"):
        return Enclosure(voice, Span(start, limit), Span(end, limit))
    return None
