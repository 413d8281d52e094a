"""How much of a model's window a text takes."""

import re
from collections.abc import Iterator

from distill.text.sentences import sentence_spans
from distill.text.stretch import Span

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"[{UNSPACED}]|[A-Za-z]{{1,8}}|\d{{1,3}}|[^\W\d_{UNSPACED}]{{1,3}}|\S")


def cut_to_fit(text: str, max_tokens: int, longest_sentence: int = 0) -> Iterator[Span]:
    """Consecutive parts of a text, cut between sentences, or between the words of a long one.

    A sentence of up to `longest_sentence` tokens stays whole, even if it does not fit.
    """
    start = end = size = 0
    for span in _pieces(text, max(max_tokens, longest_sentence)):
        tokens = count_tokens(text[span.start : span.end])
        if size and size + tokens > max_tokens:
            yield Span(start, end)
            size = 0
        start, end, size = start if size else span.start, span.end, size + tokens
    yield Span(start, end)


def _pieces(text: str, max_tokens: int) -> Iterator[Span]:
    word = re.compile(rf"\S{{1,{max_tokens}}}")
    for span in sentence_spans(text):
        if count_tokens(text[span.start : span.end]) <= max_tokens:
            yield span
        else:
            yield from (Span(*each.span()) for each in word.finditer(text, *span))


def count_tokens(text: str) -> int:
    """An estimate of a chat model's token count that needs no tokenizer."""
    return max(len(_TOKEN.findall(text)), len(text) // 5)
