"""The ids, codes and paths that pass between an agent and its tools."""

import re
from itertools import groupby

MAX_REFERENCE_CHARACTERS = 120
MAX_SHAPE_CHARACTERS = 40

_TOKEN = re.compile(r"\w+(?:[@./-]\w+)*")
_FIELD = re.compile(r"""["']([a-z][A-Za-z_]{2,39})["']\s*:""")
_QUANTITY = re.compile(r"\d{1,4}([./-]\d+)*(T.*)?|\d+\.\d+")


def tokens_in(text: str) -> list[str]:
    """Its words, with an id, an address or a path as one."""
    return _TOKEN.findall(text)


def fields_in(reply: str) -> list[str]:
    """The keys of JSON or of a Python literal, even one that was cut short."""
    return list(dict.fromkeys(_FIELD.findall(reply)))


def reference(value: str) -> str | None:
    """The one spelling of a value that names something, as an id, a code or a path does."""
    core = value.strip("#/. ")
    if len(core) > MAX_REFERENCE_CHARACTERS or tokens_in(core) != [core]:
        return None
    is_in_capitals = len(core) >= 3 and core.isascii() and core.isalpha() and core.isupper()
    is_numbered = len(core) >= 4 and any(map(str.isdecimal, core))
    is_code = is_in_capitals or is_numbered or any(mark in core for mark in "@./-")
    return core.casefold() if is_code and not _QUANTITY.fullmatch(core) else None


def new_shape(old: str, new: str) -> str | None:
    """Such as "NN-XX", if a code kept its letters and digits and was only written another way."""
    if old == new or len(new) > MAX_SHAPE_CHARACTERS or not any(map(str.isdecimal, new)):
        return None
    return "".join(map(_shape_of, new)) if _pieces(old) == _pieces(new) else None


def _shape_of(character: str) -> str:
    return "N" if character.isdigit() else "X" if character.isalpha() else character


def _pieces(value: str) -> list[str]:
    runs = groupby(value.casefold(), key=_shape_of)
    return sorted("".join(run) for shape, run in runs if shape in ("N", "X"))
