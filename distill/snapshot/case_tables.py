"""The cases of studies as columns of small numbers, for counting at question time.

A step leaves each field's column in its statistic, under COLUMN. Publishing moves it from there to
a file of the part, so that a column is published exactly if its statistic is.
"""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distill.memory import Memory

COLUMN = "column"
UNCHECKED = "read by a model, unchecked"
MIN_TAGS = 256
_COPIED = ("read_by_model", "checked", "accuracy", "held_back", "unit")

Codes = NDArray[np.unsignedinteger[Any]]


@dataclass(frozen=True)
class Column:
    values: list[str]
    codes: Codes
    """For each case, its value's place in `values` counted from 1, or 0 for unknown."""
    facts: dict[str, Any]
    """Its statistic's `id` and `owner`, its `aliases`, and how it was read and checked."""


@dataclass(frozen=True)
class CaseTable:
    study: str
    about: str | None
    min_users: int
    days: Codes
    """For each case, the ordinal of its date, or 0."""
    tags: Codes
    """A user's cases share a tag, as do many users: different tags prove different users."""
    columns: dict[str, Column]
    periods: dict[str, tuple[list[str], Codes]] = field(default_factory=dict)
    """The cases' weeks and months, kept by the reader once it has worked them out."""


def pack_rows(
    times: Sequence[datetime | None], users: Sequence[str | None], min_users: int
) -> dict[str, Any]:
    places = {user: place for place, user in enumerate(dict.fromkeys(users))}
    tags = [places[user] % max(MIN_TAGS, 8 * min_users) for user in users]
    return {"days": _pack([at.toordinal() if at else 0 for at in times]), "tags": _pack(tags)}


def pack_values(cells: Sequence[str | None], declared: Iterable[str]) -> dict[str, Any]:
    values = sorted({*declared, *(each for each in cells if each is not None)})
    codes = {value: code for code, value in enumerate([None, *values])}
    return {"values": values, "codes": _pack([codes[each] for each in cells])}


def take_tables(memories: Sequence[Memory]) -> tuple[list[Memory], bytes | None]:
    """The memories without their columns, and the file that has those."""
    kept, owners = [], dict[str, dict[str, Any]]()
    for memory in memories:
        if memory.kind == "statistic" and COLUMN in memory.data:
            data = dict(memory.data)
            column = data.pop(COLUMN) | {key: data.get(key) for key in _COPIED}
            column |= {"id": memory.id, "owner": memory.user}
            shared = {key: column.pop(key) for key in ("about", "min_users", "days", "tags")}
            table = owners.setdefault(memory.user or "", {}).setdefault(data["study"], shared)
            table.setdefault("columns", {})[data["field"]] = column
            memory = replace(memory, data=data)
        kept.append(memory)
    return kept, json.dumps(owners, sort_keys=True).encode() if owners else None


def read_tables(studies: dict[str, Any]) -> dict[str, CaseTable]:
    """From one owner's share of the file."""
    return {
        study: CaseTable(
            study,
            table["about"],
            table["min_users"],
            _unpack(table["days"]),
            _unpack(table["tags"]),
            {n: Column(e["values"], _unpack(e["codes"]), e) for n, e in table["columns"].items()},
        )
        for study, table in studies.items()
    }


def _pack(numbers: Sequence[int]) -> list[str]:
    kind = np.min_scalar_type(max(numbers, default=0)).newbyteorder("<")
    return [kind.str, b64encode(zlib.compress(np.array(numbers, kind).tobytes())).decode()]


def _unpack(packed: Sequence[str]) -> Codes:
    return np.frombuffer(zlib.decompress(b64decode(packed[1])), packed[0])
