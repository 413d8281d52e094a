"""Counts, lists, numbers and names as they are written out for people."""

import re
import unicodedata
from collections.abc import Iterator, Sequence


def counted(number: int, noun: str, *, grouped: bool = False) -> str:
    """`grouped` marks the thousands, as in "1,200 cases"."""
    return f"{number:{',' if grouped else ''}} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str], last: str = "or") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def label(field: str) -> str:
    return field.replace("_", " ")


_ACCENT = re.compile("[\u0300-\u036f]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text with the characters that would steer a terminal replaced."""
    return _CONTROL.sub("\ufffd", text)


def without_accents(text: str) -> str:
    """The text in compatibility decomposition (NFKD), less its accents."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text))


def strings_in(value: object) -> Iterator[str]:
    """Every string in a JSON value, keys aside."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)


def spell_number(number: float) -> str:
    return str(int(number)) if number == int(number) else f"{number:.10g}"
