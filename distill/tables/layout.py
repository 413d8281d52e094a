"""What the writer and the readers of the tables agree on. docs/tables.md explains the columns.

A large table is a folder of segments. A night adds one, with all rows of the users who changed,
and `current.parquet` says which segment counts for each user. A small table is a single file.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pyarrow as pa

from distill.hashing import fingerprint
from distill.tables.families import FAMILIES

VERSION = 2
"""Raise it when the same warehouse gives other files, so that all of them are written again."""
CURRENT = "current"
MANIFEST = "manifest.json"
VIEWS = "views.sql"

_TYPES = {
    "text": pa.string(),
    "int": pa.int32(),
    "hash": pa.uint64(),
    "float": pa.float64(),
    "bool": pa.bool_(),
    "time": pa.timestamp("us"),
    "texts": pa.list_(pa.string()),
}


def _schema(columns: str) -> pa.Schema:
    """From words of the form name:type. Without a type, a column holds text."""
    named = (each.partition(":") for each in columns.split())
    return pa.schema([(name, _TYPES[kind or "text"]) for name, _, kind in named])


SEGMENTED = {
    "users": _schema("user_id conversations:int messages:int first_at:time last_at:time"),
    "conversations": _schema(
        "user_id id started_at:time ended_at:time messages:int outcome metadata created_at:time "
        "offset_s:int opening said"
    ),
    "messages": _schema(
        "user_id conversation_id position:int id role name content created_at:time offset_s:int "
        "extra"
    ),
    "memories": _schema(
        "user_id id kind text status valid_from:time valid_to:time title category key value person "
        "polarity importance:float is_corrected:bool is_withheld:bool step data"
    ),
    "sources": _schema("user_id memory_id conversation_id message_id quote"),
    "cases": _schema(
        "user_id study conversation_id started_at:time offset_s:int outcome clause:int "
        "waiting_clause:int is_against:bool given_rule:bool"
    ),
    "case_values": _schema(
        "user_id study conversation_id field value number:float message_id quote in_doubt:bool "
        "is_corrected:bool read_as"
    ),
    "topic_members": _schema("user_id topic_id conversation_id started_at:time"),
}
WHOLE = {
    "topics": _schema("id parent_id level:int title size:int is_growing:bool"),
    "studies": _schema(
        "study user_id is_discovered:bool cases:int users:int labelled:int rule_state rule record "
        "reading"
    ),
    "samples": _schema("study user_id conversation_id priority:float weight:float pool:float"),
    "journal": _schema("id user_id action decided_at:time target value is_applied:bool snapshot"),
    "runs": _schema(
        "started_at:time command outcome seconds:float snapshot published:bool model_calls:int "
        "failed_jobs:int cost:float error notes:texts"
    ),
}
INDEX = _schema("family user_id segment:int digest:hash rows:int")
"""Of `current.parquet`. No two families use the same segment number."""


def files_of(table: str) -> str:
    """As a pattern, from the tables' folder."""
    return f"{table}/*.parquet" if table in SEGMENTED else f"{table}.parquet"


def views(source: Callable[[str], str]) -> str:
    """The SQL that makes each table a view. `source` says where a table's files are read from."""
    whole = [f"CREATE OR REPLACE VIEW {name} AS FROM {source(name)};" for name in WHOLE]
    segmented = [
        f"CREATE OR REPLACE VIEW {name} AS SELECT t.* EXCLUDE (segment) FROM {source(name)} t\n"
        f"  SEMI JOIN {source(CURRENT)} c ON c.family = '{family.name}'\n"
        "  AND t.segment = c.segment AND t.user_id IS NOT DISTINCT FROM c.user_id;"
        for family in FAMILIES
        for name in family.tables
    ]
    return "\n".join([*segmented, *whole, ""])


@dataclass
class Manifest:
    """What was last written, by which the next run finds damage and skips what is current."""

    version: int = VERSION
    checksums: dict[str, str] = field(default_factory=dict)
    """Of the files that are not written afresh each time."""
    sizes: dict[str, int] = field(default_factory=dict)
    """By segment, the rows that it was written with."""
    findings: str = ""
    """A hash of what the cases and topics were made from."""

    def to_json(self) -> bytes:
        sealed = asdict(self) | {"seal": fingerprint(asdict(self))}
        return json.dumps(sealed, indent=1, sort_keys=True).encode()

    @classmethod
    def read(cls, folder: Path) -> "Manifest | None":
        """None if there are no tables that this version can read."""
        with suppress(OSError, ValueError, TypeError):
            fields = dict(json.loads((folder / MANIFEST).read_bytes()))
            if fields.pop("seal", None) == fingerprint(fields) and fields["version"] == VERSION:
                return cls(**fields)
        return None
