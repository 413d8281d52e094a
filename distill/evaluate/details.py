"""Whether a text holds a detail."""

import html
import re
import unicodedata
from collections.abc import Sequence

_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
_ARTICLE = re.compile(r"\b(?:an?|the) (?=\w)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")


def holds(text: str, detail: str) -> bool:
    """Letter case, spacing, articles and thousands separators aside, and not inside a longer one.

    So "6" is not found in "2025-06-06" or "6.5", nor "late" in "plate". A word may go on, as
    "Friday" does in "Fridays".
    """
    text, wanted = _plain(text), _plain(detail)
    return _found(text, wanted) or _found(_ARTICLE.sub("", text), _ARTICLE.sub("", wanted))


def _found(text: str, wanted: str) -> bool:
    if not wanted:
        return False
    before = after = ""
    if wanted[0].isdigit():
        before = r"(?<!\d)(?<!\d[-:./])"
    elif wanted[0].isascii() and wanted[0].isalpha():
        before = r"(?<![a-z])"
    if wanted[-1].isdigit():
        after = r"(?![-:./]?\d)"
    return bool(re.search(before + re.escape(wanted) + after, text))


def missing(text: str, needed: Sequence[Sequence[str]]) -> list[str]:
    """The first spelling of each detail that the text holds in none of its spellings."""
    return [each[0] for each in needed if not any(holds(text, spelling) for spelling in each)]


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", html.unescape(text)).casefold().translate(_PLAIN)
    return _THOUSANDS.sub("", " ".join(text.split()))
