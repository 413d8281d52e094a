"""Cutting a passage into the whole sentences that a context can quote."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from distill.memory import Memory
from distill.serve.context.wording import TEXTS_KEPT
from distill.snapshot.terms import terms
from distill.text.sentences import sentences

MIN_WORDS = 2
"""A sentence with fewer, figures and stop words aside, is not understood alone."""
MAX_ITEMS = 6
MAX_LABEL_WORDS = 7

_FILLER = re.compile(
    r"^(?:(?:okay|ok|oh|well|great|good|perfect|excellent|wonderful|awesome|cool|nice|alright"
    r"|all right|um+|uh+|hmm+|wow|hi|hey|hello|i see|got it|sounds good|let me see|let's see|now"
    r"|also|plus|thanks|thank you|actually|absolutely|of course)(?:[,.!]+ +|[.!]*$)"
    r"|(?:hi|hey|hello|thanks|thank you),? (?-i:(?:M[rs]+\. )?[A-Z]\w+)[,!] +"
    r"|(?:and,?|so,|so(?= (?:I|you|we|that|the|your|my)\b)) +)+",
    re.IGNORECASE,
)
_BULLET = re.compile(r"^\s*(?:#{1,6} +|[-*•] +)*")
_NUMBER = re.compile(r"^\d{1,2}[.)] +")
_MARKS = re.compile(
    r"(?<![\w(])\*\*(?=[^\s*][^*\n]*\*\*)|(?<=[^\s(])\*\*(?![\w(])|```\w*|^#{2,6} ", re.MULTILINE
)
"""Markdown, but not a power or an unpacking in code."""
_ENDS = (".", "!", "?", "…", "。", "！", "？")


def excerpts(passage: Memory) -> list[str]:
    """Its sentences that say something, each with what it needs to be understood."""
    if passage.data.get("voice") == "code":
        return [_MARKS.sub("", passage.text)]
    is_reply = passage.data.get("role") == "assistant"
    return _excerpts(passage.text, passage.data.get("question", ""), is_reply)


def outline(pieces: Sequence[Memory]) -> list[str]:
    """The headings of a reply's numbered points or, if it has none, of its other items."""
    found: dict[bool, list[str]] = {True: [], False: []}
    for piece in pieces:
        for is_numbered, line in _lines(piece.text):
            label, colon, rest = line.partition(":")
            is_heading = is_numbered or bool(colon and rest and not rest[0].isalnum())
            if is_heading and len(label.split()) <= MAX_LABEL_WORDS:
                found[is_numbered].append(label.rstrip("."))
    return list(dict.fromkeys(found[True] or found[False]))


@lru_cache(maxsize=TEXTS_KEPT // 2)
def _excerpts(text: str, question: str, is_reply: bool) -> list[str]:
    found: list[str] = []
    question = _FILLER.sub("", question)
    lines = [line for _, line in _lines(text)]
    for line in _as_prose(lines) if is_reply and len(lines) > 1 else lines:
        for sentence in _unnumbered(sentences(line)):
            if not (sentence := _without_opener(sentence)):
                continue
            sentence += "." if sentence[-1].isalnum() or sentence[-1] == "%" else ""
            words = terms(sentence)
            if sum(word.isalpha() for word in words) >= MIN_WORDS:
                found.append(sentence)
            elif not found:
                found.append(f"({question}) {sentence}" if question else sentence)
            elif not all(word.isalpha() for word in words):
                found[-1] += f" {sentence}"
            else:
                found.append(sentence)
    return found


def _unnumbered(said: list[str]) -> list[str]:
    """A list may run on in one line. A lone "42. I think" is an answer."""
    bare = [_NUMBER.sub("", each) for each in said]
    return bare if sum(a != b for a, b in zip(said, bare, strict=True)) > 1 else said


def _without_opener(sentence: str) -> str:
    rest = _FILLER.sub("", sentence)
    first = rest.partition(" ")[0]
    needs_capital = sentence[0].isupper() and first.isalpha() and first.islower()
    return rest[0].upper() + rest[1:] if needs_capital else rest


def _lines(text: str) -> Iterator[tuple[bool, str]]:
    """Each with whether it was numbered. Passages of the first release still hold Markdown."""
    lines = _MARKS.sub("", text).splitlines()
    for line in (_BULLET.sub("", each).strip() for each in lines):
        if bare := _NUMBER.sub("", line) if len(lines) > 1 else line:
            yield bare != line, bare


def _as_prose(lines: Sequence[str]) -> Iterator[str]:
    """A heading joins the sentence under it, and a list's bare items join their lead-in."""
    lead, items = "", list[str]()
    for line in lines:
        if line.endswith(":"):
            yield from _listed(lead, items)
            *before, lead = sentences(line)
            yield from before
            items = []
        elif line.rstrip("\"'”’)").endswith(_ENDS) or ": " in line:
            ends_list = not items or _has_figure(items[-1]) or (lead and len(items) > 1)
            heading = "" if ends_list else items.pop()
            yield from _listed(lead, items)
            yield f"{heading}: {line}" if heading and ": " not in line else line
            lead, items = "", []
        else:
            items.append(line)
    yield from _listed(lead, items)


def _listed(lead: str, items: Sequence[str]) -> Iterator[str]:
    """A lead-in or an item that stands alone only announces something, unless it has a figure."""
    if not items and _has_figure(lead):
        yield f"{lead[:-1]}."
    elif lead or len(items) > 1 or any(map(_has_figure, items)):
        for start in range(0, len(items), MAX_ITEMS):
            yield f"{lead} {'; '.join(items[start : start + MAX_ITEMS])}".strip()


def _has_figure(text: str) -> bool:
    return any(map(str.isdigit, text))
