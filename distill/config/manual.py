"""The settings described from their own code, for `distill init` and for the manual."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from distill.config import Settings
from distill.config.loading import sections_in


class Setting(NamedTuple):
    key: str
    default: str | None
    """In TOML; None where there is none."""
    required: bool
    meaning: str


class Table(NamedTuple):
    heading: str
    """As written in distill.toml; empty for the keys at its top."""
    meaning: str
    settings: list[Setting]


def tables(
    section: type[BaseModel] = Settings, path: str = "", heading: str = ""
) -> Iterator[Table]:
    """Every table of distill.toml, each before those inside it."""
    fields = {field.alias or name: field for name, field in section.model_fields.items()}
    inner = {key: next(sections_in(field.annotation), None) for key, field in fields.items()}
    plain = [_setting(key, field) for key, field in fields.items() if inner[key] is None]
    yield Table(heading, _one_line(section.__doc__ if heading else ""), plain)
    for key, nested in inner.items():
        if nested:
            container = get_origin(fields[key].annotation)
            name = f"{path}{key}.NAME" if container is dict else f"{path}{key}"
            title = f"[[{name}]]" if container in (tuple, list) else f"[{name}]"
            first, *rest = tables(nested, f"{name}.", title)
            yield first._replace(meaning=_one_line(fields[key].description) or first.meaning)
            yield from rest


def _setting(key: str, field: FieldInfo) -> Setting:
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    written = None if default is None else _toml(default)
    return Setting(key, written, field.is_required(), _one_line(field.description))


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    return json.dumps(sorted(value) if isinstance(value, set | frozenset) else value)


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())
