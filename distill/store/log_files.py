"""Which files have been read. A file is known by a hash, since it may be named after its user."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from distill.store.warehouse import Warehouse


class Reading(NamedTuple):
    stamp: str = ""
    """Of the file's version and of how it was read."""
    is_waiting: bool = False
    """Whether it has records that only other files can complete."""
    rejects: Sequence[tuple[str, int, str]] = ()
    """The member of the archive, the line and the reason."""
    encoding: str = ""
    """What it was read as, if it is not Unicode."""


def load_readings(warehouse: Warehouse) -> dict[str, Reading]:
    return {
        key: Reading(stamp, is_waiting, json.loads(rejects), encoding)
        for key, stamp, is_waiting, rejects, encoding in warehouse.rows("FROM log_files")
    }


def save_readings(warehouse: Warehouse, readings: Mapping[str, Reading]) -> None:
    if readings:
        with warehouse.wanted(key=readings):
            warehouse.rows("DELETE FROM log_files WHERE key IN (FROM wanted)")
        rows = [
            (k, r.stamp, r.is_waiting, json.dumps(r.rejects), r.encoding)
            for k, r in readings.items()
        ]
        warehouse.insert("log_files", rows)


def forget_archives_with_rejects(warehouse: Warehouse) -> None:
    """Their members' names are the only text here. They are simply read again."""
    warehouse.rows("""DELETE FROM log_files WHERE contains(rejects, '["!')""")
