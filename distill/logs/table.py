"""Tables of cases."""

import csv
import io
from pathlib import Path

from distill.decoding import decode


def read_table(path: Path) -> list[dict[str, str]]:
    """The rows of a table by column name, with every cell as stripped text."""
    rows = csv.DictReader(io.StringIO(decode(path.read_bytes()), newline=""))
    return [{name.strip(): cell.strip() for name, cell in row.items()} for row in rows]
