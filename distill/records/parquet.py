"""The rows of a Parquet file."""

import math
from collections.abc import Iterator
from datetime import date, time
from typing import IO, Any

from distill.records.archives import Allowance, first_bytes, seekable
from distill.records.jsonstream import Located
from distill.records.rejects import Unreadable


def is_parquet(stream: IO[bytes]) -> bool:
    return first_bytes(stream) == b"PAR1"


def parquet_records(stream: IO[bytes], allowance: Allowance) -> Iterator[Located]:
    """Each row with its number, in JSON's types."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with seekable(stream) as file, pq.ParquetFile(file) as table:
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            allowance.spend(sum(group.total_byte_size for group in groups))
            number = 0
            for batch in table.iter_batches(batch_size=1024, use_threads=False):
                for row in _with_text_times(batch).to_pylist():
                    number += 1
                    yield number, {column: as_json(cell) for column, cell in row.items()}
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise Unreadable("damaged") from None


def _with_text_times(batch: Any) -> Any:
    """Python's datetime cannot hold nanoseconds."""
    import pyarrow as pa

    for number, column in enumerate(batch.schema):
        if pa.types.is_timestamp(column.type):
            batch = batch.set_column(number, column.name, batch[number].cast(pa.string()))
    return batch


def as_json(cell: Any) -> Any:
    """A typed cell in JSON's types."""
    if cell is None or isinstance(cell, str | int):
        return cell
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, list) and cell and isinstance(cell[0], tuple):  # a map
        cell = dict(cell)
    if isinstance(cell, dict):
        return {str(key): as_json(value) for key, value in cell.items()}
    if isinstance(cell, list):
        return [as_json(each) for each in cell]
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
