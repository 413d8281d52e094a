"""Where a text's sentences begin and end."""

import re
from collections.abc import Iterator
from itertools import chain

from distill.text.stretch import Span

_SENTENCE_END = re.compile(r"""(?<![.!?…])[.!?…]++["'”’)\]]*+(?=\s)|[。！？]+["”’」]*|\n""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Mx|Dr|Prof|St|Mt|Jr|Sr|Apt|vs|approx|e\.g|i\.e|U\.S|[A-HJ-Z])|^\d{1,2})\.$"
)
_WRAPPED = re.compile(r"(?<=[\w,]) ?\n(?=[a-z])")


def unwrapped(text: str) -> str:
    """Without the line breaks that fall in the middle of a sentence."""
    return _WRAPPED.sub(" ", text)


def sentences(text: str) -> list[str]:
    """The text's sentences in order, each an exact substring of it."""
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> Iterator[Span]:
    start = 0
    for end in chain((mark.end() for mark in _SENTENCE_END.finditer(text)), [len(text)]):
        if end < len(text) and _ABBREVIATION.search(text[max(start, end - 8) : end]):
            continue
        if sentence := (part := text[start:end]).strip():
            first = end - len(part.lstrip())
            yield Span(first, first + len(sentence))
        start = end
