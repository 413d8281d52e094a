"""Bringing a warehouse to the current schema.

The files in migrations/ run in the order of their names. Append one; never edit a released one.
"""

import shutil
from pathlib import Path

import duckdb

from distill.errors import DistillError

MIGRATIONS = Path(__file__).with_name("migrations")


def migrate(db: duckdb.DuckDBPyConnection, path: Path, migrations: Path = MIGRATIONS) -> None:
    known = {file.stem: file for file in sorted(migrations.glob("*.sql"))}
    db.execute("CREATE TABLE IF NOT EXISTS migrations (name VARCHAR NOT NULL)")
    applied = {name for (name,) in db.execute("SELECT name FROM migrations").fetchall()}
    if unknown := sorted(applied - known.keys()):
        raise DistillError(
            f"{path} was written by a newer version of distill (it has migration {unknown[0]}). "
            "Upgrade distill-memory, or restore the backup made before that migration."
        )
    pending = [name for name in known if name not in applied]
    if applied and pending:
        db.execute("CHECKPOINT")
        shutil.copy2(path, path.with_name(f"{path.name}.before-{pending[0]}"))
    for name in pending:
        db.begin()
        db.execute(known[name].read_text(encoding="utf-8"))
        db.execute("INSERT INTO migrations VALUES (?)", [name])
        db.commit()


def backups(path: Path) -> list[Path]:
    """The copies made before migrations."""
    return sorted(path.parent.glob(f"{path.name}.before-*"))
