"""The console's templates, over those of the report."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from jinja2 import ChoiceLoader, DictLoader, Environment, FileSystemLoader, PrefixLoader
from markupsafe import Markup

from distill.console.addresses import Addresses
from distill.report import page as report
from distill.wording import printable, spell_number

TEMPLATES = Path(__file__).with_name("templates")
MAX_STRETCH = 6000
"""Of a message, a longer stretch without a mark loses its middle."""


def templates(addresses: Addresses) -> Environment:
    """Ours have the prefix `console/`. The report's get our additions to their `parts.html`."""
    theirs = FileSystemLoader(report.TEMPLATES)
    parts = _joined([report.TEMPLATES / "parts.html", TEMPLATES / "linked_parts.html"])
    named = PrefixLoader({"console": FileSystemLoader(TEMPLATES), "report": theirs})
    found = report.templates().overlay(
        loader=ChoiceLoader([DictLoader({"parts.html": parts}), named, theirs])
    )
    found.globals = {**found.globals, "to": addresses.to, "script": Markup(script())}
    found.filters = {**found.filters, "marked": marked, "spelled": _spelled}
    return found


def script() -> str:
    return _joined([report.TEMPLATES / "script.js", TEMPLATES / "console.js"])


def _joined(files: Sequence[Path]) -> str:
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def marked(text: str, quotes: Iterable[str], stretch: int = MAX_STRETCH, marks: int = 0) -> Markup:
    """The text with these words marked in it, whatever their case: all, or the first `marks`."""
    wanted = sorted(filter(None, set(quotes)), key=len, reverse=True)
    pattern = f"({'|'.join(map(re.escape, wanted))})"
    pieces = re.split(pattern, text, maxsplit=marks, flags=re.IGNORECASE) if wanted else [text]
    return Markup().join(
        Markup("<mark>{}</mark>").format(printable(piece)) if place % 2 else _cut(piece, stretch)
        for place, piece in enumerate(pieces)
    )


def _cut(text: str, most: int) -> str:
    half = most // 2
    return printable(text if len(text) <= most else f"{text[:half]} […] {text[-half:]}")


def _spelled(value: str | float | None) -> str:
    return "unknown" if value is None else value if isinstance(value, str) else spell_number(value)
