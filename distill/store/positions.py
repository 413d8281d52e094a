"""Which rows of a database have been read, by their values in the column that says what is new."""

from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa

from distill.store.warehouse import Warehouse


class Positions:
    def __init__(self, warehouse: Warehouse, source: str) -> None:
        self._warehouse, self._source = warehouse, source

    @property
    def rows_read(self) -> int:
        query = "SELECT coalesce(sum(row_count), 0) FROM positions WHERE source = ?"
        return int(self._warehouse.rows(query, self._source)[0][0])

    @property
    def settled(self) -> Any:
        """A position up to which all is read, and the database's checksums of that; or None."""
        return self._warehouse.state(f"settled {self._source}")

    @settled.setter
    def settled(self, value: Any) -> None:
        self._warehouse.set_state(f"settled {self._source}", value)

    def claim_unread(self, positions: Sequence[str], row_counts: Sequence[int]) -> list[int]:
        """The indexes of those that are new or have other rows now. They then count as read."""
        run, source = self._warehouse.rows, self._source
        columns = {"n": range(len(positions)), "text": positions, "row_count": row_counts}
        with self._warehouse.temporary("listed", pa.table(columns)):
            run(
                "CREATE OR REPLACE TEMPORARY TABLE unread AS FROM "
                "(SELECT n, md5_number_lower(text) AS position, row_count FROM listed) "
                "ANTI JOIN (FROM positions WHERE source = ?) USING (position, row_count)",
                source,
            )
        if unread := [n for (n,) in run("SELECT n FROM unread ORDER BY n")]:
            self._delete("position IN (SELECT position FROM unread)")
            run("INSERT INTO positions SELECT ?, position, row_count FROM unread", source)
        run("DROP TABLE unread")
        return unread

    def mark_unread(self, positions: Collection[str]) -> None:
        self.settled = None
        with self._warehouse.wanted(text=positions):
            self._delete("position IN (SELECT md5_number_lower(text) FROM wanted)")

    def clear(self) -> None:
        self.settled = None
        self._delete("true")

    def _delete(self, condition: str) -> None:
        query = f"DELETE FROM positions WHERE source = ? AND {condition}"
        self._warehouse.rows(query, self._source)
