"""Quotations inside a speaker's prose, and finding again what a model has quoted."""

import re

from distill.text.stretch import Span

MIN_QUOTED_WORDS = 6
"""Fewer are a title, a nickname or a phrase that the speaker uses as their own."""
QUOTED = re.compile("“([^”]*)”")
"""As the local analyst's summaries quote. Inside, they use straight marks."""

_QUOTATION = re.compile(r'(?<!\w)"(?=\S)[^"]{1,3000}"|“[^“”]{1,3000}”|«[^«»]{1,3000}»')
_LOOKALIKES = str.maketrans("‘’“”–—\u00a0", "''\"\"-- ")


def quotations(text: str) -> list[Span]:
    """The long ones, with their marks. A text that is all in quotation marks quotes nobody."""
    return [
        Span(*each.span())
        for each in _QUOTATION.finditer(text)
        if len(words := each[0].split()) >= MIN_QUOTED_WORDS
        and len(each[0]) < len(text)
        and not _is_title(words)
    ]


def _is_title(words: list[str]) -> bool:
    long = [word.strip('"“”«»') for word in words if len(word) > 4]
    return len(long) > 1 and all(word[:1].isupper() for word in long)


def outside_quotations(text: str) -> list[str]:
    edges = [0, *(edge for span in quotations(text) for edge in span), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def find_quote(quote: str, text: str, start: int = 0) -> Span | None:
    """The part of a text that a quote repeats, give or take case, spacing and curls."""
    if not (quote := quote.strip()):
        return None
    if (at := text.find(quote, start)) >= 0:
        return Span(at, at + len(quote))
    words = map(re.escape, quote.translate(_LOOKALIKES).split())
    match = re.compile(r"\s+".join(words), re.IGNORECASE).search(text.translate(_LOOKALIKES), start)
    return Span(*match.span()) if match else None
