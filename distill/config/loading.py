"""Reading distill.toml, with a plain message for each mistake in it."""

import difflib
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from distill.config import Settings
from distill.decoding import decode
from distill.errors import UsageError
from distill.workspace import Workspace


def load_settings(workspace: Workspace) -> Settings:
    path = workspace.settings_file
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(decode(path.read_bytes())))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise UsageError(f"{path}: {describe_mistakes(error, Settings)}") from None


def describe_mistakes(error: ValidationError, root: type[BaseModel]) -> str:
    return " ".join(dict.fromkeys(_describe(each, root) for each in error.errors()))


def sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The tables that a field's type holds, through optionals, lists and dicts."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)


def _describe(mistake: ErrorDetails, root: type[BaseModel]) -> str:
    """The value is left out on purpose: it may be a key pasted in the wrong place."""
    place = mistake["loc"]
    key = "".join(f"[{each + 1}]" if isinstance(each, int) else f".{each}" for each in place)[1:]
    if mistake["type"] == "extra_forbidden":
        if homes := _homes_of(str(place[-1]), root):
            return f"`{key}` is not a setting. `{place[-1]}` goes {' or '.join(homes)}."
        known = _keys_at(place[:-1], root)
        close = difflib.get_close_matches(str(place[-1]).lower(), known, n=1)
        advice = f"Did you mean `{close[0]}`?" if close else f"Known here: {', '.join(known)}."
        return f"`{key}` is not a setting. {advice}"
    if mistake["type"] == "missing":
        return f"`{key}` is required."
    if mistake["type"] in ("tuple_type", "list_type"):
        return f"`{key}` must be a list, in square brackets."
    reason = mistake["msg"].removeprefix("Value error, ").rstrip(".")
    return f"`{key}`: {reason}." if key else f"{reason}."


def _homes_of(name: str, root: type[BaseModel]) -> list[str]:
    """Where a key belongs. In TOML it easily lands under the wrong heading."""
    if name in root.model_fields and not any(sections_in(root.model_fields[name].annotation)):
        return ["at the top, above the first heading"]
    return [
        f"under [[{table}]]" if get_origin(field.annotation) is tuple else f"under [{table}]"
        for table, field in root.model_fields.items()
        if any(sections_in(field.annotation)) and name in _keys_at([table], root)
    ]


def _keys_at(place: Sequence[int | str], section: type[BaseModel]) -> list[str]:
    for name in place:
        if field := section.model_fields.get(str(name)):
            section = next(sections_in(field.annotation), section)
    return [field.alias or name for name, field in section.model_fields.items()]
