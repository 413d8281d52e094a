"""No claim without evidence: the checks on what a model wrote."""

import re
from collections.abc import Iterable, Mapping

from distill.memory import Memory

_FIGURE = re.compile(r"[A-Za-z]*\d(?:[A-Za-z\d]|[.,](?=\d))*")
_LOOKALIKES = str.maketrans("‘’“”–—\u00a0", "''\"\"-- ")


def locate_quote(quote: str, content: str) -> str | None:
    """The exact part of a message that a quote repeats, give or take case, spacing and curls."""
    quote = quote.strip()
    if not quote:
        return None
    if quote in content:
        return quote
    pattern = r"\s+".join(map(re.escape, quote.translate(_LOOKALIKES).split()))
    match = re.search(pattern, content.translate(_LOOKALIKES), re.IGNORECASE)
    return content[match.start() : match.end()] if match else None


def unsupported_figures(claim: str, evidence: Iterable[str]) -> list[str]:
    """The numbers and identifiers in a claim that its evidence does not hold."""
    known = set()
    for text in evidence:
        for figure in _FIGURE.findall(text):
            known |= {_plain(figure), *map(_plain, re.findall(r"\d[\d.,]*", figure))}
            known |= set(map(_plain, figure.split(","))) if not _is_grouped(figure) else set()
    return [figure for figure in _FIGURE.findall(claim) if _plain(figure) not in known]


def quotes_hold(memory: Memory, contents: Mapping[tuple[str, str | None], str]) -> bool:
    """Whether each quote is in the message that it cites. `contents` is by conversation and id."""
    return all(
        source.quote in contents.get((source.conversation_id, source.message_id), "")
        for source in memory.sources
        if source.quote
    )


def _is_grouped(figure: str) -> bool:
    return bool(re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?", figure))


def _plain(figure: str) -> str:
    """One spelling for "1,200.00" and "1200", and for "03" and "3rd"."""
    figure = figure.rstrip(".,").lower()
    figure = figure.replace(",", "") if _is_grouped(figure) else figure
    return re.sub(r"^0(?=\d$)|(?<=\d)(?:\.0+|st|nd|rd|th)$", "", figure)
