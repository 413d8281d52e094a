"""How a question asks for a count, and for its breakdown."""

import re

_COUNT = re.compile(
    r"\b(?:how (?:many|often|common)|numbers? of|count|breakdown|what (?:share|percentage|"
    r"proportion|fraction))\b",
    re.IGNORECASE,
)
_BY = re.compile(r"\b(?:by|per|each|every|across) (?:the )?(\w+(?: \w+){0,2})", re.IGNORECASE)
_EVERY = re.compile(r"\b(week|month)ly\b", re.IGNORECASE)


def asks_for_count(query: str) -> bool:
    return bool(_COUNT.search(query))


def breakdowns_asked(query: str) -> list[str]:
    """The words that may name what to break it down by."""
    return _BY.findall(query) + _EVERY.findall(query)
