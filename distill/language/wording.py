"""Counts, lists and names as they stand in a sentence."""

from collections.abc import Sequence


def counted(number: int, noun: str, *, grouped: bool = False) -> str:
    """`grouped` marks the thousands, as in "1,200 cases"."""
    return f"{number:{',' if grouped else ''}} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str], last: str = "or") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def label(field: str) -> str:
    return field.replace("_", " ")
