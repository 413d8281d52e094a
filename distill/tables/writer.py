"""Bringing the tables up to date with the warehouse. The caller holds the workspace."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from distill.files import is_altered, write_atomically
from distill.store.journal import applied_in, load_entries
from distill.store.results import inputs_digest
from distill.store.runs import load_runs
from distill.store.slots import withheld_ids
from distill.store.warehouse import Warehouse
from distill.tables import families, findings, layout
from distill.tables.families import Family
from distill.tables.layout import CURRENT, MANIFEST, SEGMENTED, WHOLE, Manifest, files_of
from distill.tables.segments import Content, Owner, Place, grouped, staying
from distill.times import from_iso, in_utc
from distill.workspace import Workspace

ROW_GROUP_ROWS = 16_384
EMPTY_SEGMENT = 0
"""Always there, so that a table without rows still has its columns."""
_ALWAYS_WRITTEN = (files_of("journal"), files_of("runs"), layout.VIEWS, MANIFEST)


def write_tables(
    workspace: Workspace, warehouse: Warehouse, min_users: int, *, purge: bool = False
) -> None:
    """Write what has changed. With `purge`, no file keeps a row that is no longer current."""
    writer = _Writer(workspace.tables, warehouse, purge)
    with warehouse.temporary("withheld", pa.table({"id": _texts(withheld_ids(warehouse))})):
        writer.write(families.LOGS)
        writer.write(families.MEMORIES)
    inputs = inputs_digest(warehouse, findings.STEPS)
    if purge or inputs != writer.manifest.findings:
        writer.write_findings(findings.finding_rows(warehouse, workspace.root, min_users))
        writer.manifest.findings = inputs
    writer.commit()
    write_journal(workspace, warehouse)
    write_runs(workspace)
    writer.finish()


def write_journal(workspace: Workspace, warehouse: Warehouse) -> None:
    snapshots = applied_in(warehouse)
    rows = [
        (
            *(id_, entry.user, entry.action, in_utc(entry.at)),
            *(json.dumps(entry.target), json.dumps(entry.value)),
            *(snapshots.get(id_, "") is not None, snapshots.get(id_)),
        )
        for entry in load_entries(warehouse)
        for id_ in [entry.id]
    ]
    _replace(workspace.tables / files_of("journal"), _encoded(_table(WHOLE["journal"], rows)))


def write_runs(workspace: Workspace) -> None:
    rows = [
        (
            from_iso(run["started_at"]),
            *(run[key] for key in ("command", "outcome", "seconds", "snapshot", "published")),
            *(run["model_calls"], sum(run["failed_jobs"].values()), run["cost"], run["error"]),
            [f"{name}: {note}" for name, step in run["steps"].items() for note in step["notes"]],
        )
        for run in load_runs(workspace)
    ]
    _replace(workspace.tables / files_of("runs"), _encoded(_table(WHOLE["runs"], rows)))


class _Writer:
    """New segments count for nothing until `commit`, and old ones stay until `finish`."""

    def __init__(self, folder: Path, warehouse: Warehouse, purge: bool) -> None:
        self._folder, self._warehouse, self._purge = folder, warehouse, purge
        self._places: dict[str, dict[Owner, Place]] = defaultdict(dict)
        self.manifest = _sound_manifest(folder) or Manifest()
        if self.manifest.checksums:
            index = pq.ParquetFile(folder / files_of(CURRENT)).read().to_pydict().values()
            for family, owner, segment, digest, rows in zip(*index, strict=True):
                self._places[family][owner] = Place(segment, Content(digest, rows))
        numbers = (file.stem for file in folder.glob("*/*.parquet"))
        self._last_segment = max(map(int, filter(str.isdecimal, numbers)), default=EMPTY_SEGMENT)
        for name, schema in SEGMENTED.items():
            self._write_segment(name, EMPTY_SEGMENT, schema.empty_table())

    def write(self, family: Family) -> None:
        wanted = {owner: Content(*rest) for owner, *rest in self._warehouse.rows(family.survey)}
        places = staying(self._places[family.name], wanted, self.manifest.sizes, self._purge)
        for owners in grouped({o: content for o, content in wanted.items() if o not in places}):
            self._last_segment = segment = self._last_segment + 1
            with self._warehouse.temporary("wanted", pa.table({"user_id": _texts(owners)})):
                for name, query in family.tables.items():
                    self._write_segment(name, segment, self._warehouse.table(query))
            places |= {owner: Place(segment, wanted[owner]) for owner in owners}
            self.manifest.sizes[str(segment)] = sum(wanted[owner].rows for owner in owners)
        self._places[family.name] = places

    def write_findings(self, rows: findings.Rows) -> None:
        for family in (families.CASES, families.TOPICS):
            with ExitStack() as offered:
                for name in family.tables:
                    table = _table(SEGMENTED[name], rows[name])
                    offered.enter_context(self._warehouse.temporary(f"new_{name}", table))
                self.write(family)
        for name in ("topics", "studies", "samples"):
            self._save(files_of(name), _table(WHOLE[name], rows[name]))

    def commit(self) -> None:
        index = [
            (family, owner, at.segment, *at.content)
            for family, places in sorted(self._places.items())
            for owner, at in sorted(places.items(), key=lambda each: each[0] or "")
        ]
        self._save(files_of(CURRENT), _table(layout.INDEX, index))

    def finish(self) -> None:
        """Delete the segments that nobody's rows are in, and whatever a crash left."""
        manifest = self.manifest
        used = {str(at.segment) for places in self._places.values() for at in places.values()}
        manifest.sizes = {segment: manifest.sizes[segment] for segment in used}
        used.add(str(EMPTY_SEGMENT))
        manifest.checksums = {
            name: checksum
            for name, checksum in manifest.checksums.items()
            if "/" not in name or Path(name).stem in used
        }
        sql = layout.views(lambda table: f"read_parquet('{files_of(table)}')")
        _replace(self._folder / layout.VIEWS, sql.encode())
        _replace(self._folder / MANIFEST, manifest.to_json())
        kept = {self._folder / name for name in (*manifest.checksums, *_ALWAYS_WRITTEN)}
        for file in set(filter(Path.is_file, self._folder.rglob("*"))) - kept:
            file.unlink()

    def _write_segment(self, name: str, segment: int, rows: pa.Table) -> None:
        if rows.num_rows or segment == EMPTY_SEGMENT:
            typed = rows.rename_columns(SEGMENTED[name].names).cast(SEGMENTED[name])
            numbers = pa.repeat(pa.scalar(segment, pa.int32()), rows.num_rows)
            self._save(f"{name}/{segment}.parquet", typed.append_column("segment", numbers))

    def _save(self, name: str, table: pa.Table) -> None:
        _replace(self._folder / name, content := _encoded(table))
        self.manifest.checksums[name] = hashlib.sha256(content).hexdigest()


def _sound_manifest(folder: Path) -> Manifest | None:
    """None if anything is missing, damaged or half written, and so all must be written again."""
    if manifest := Manifest.read(folder):
        written_at_ns = (folder / MANIFEST).stat().st_mtime_ns
        for name, checksum in manifest.checksums.items():
            if is_altered(folder / name, checksum, written_at_ns):
                return None
    return manifest


def _texts(values: Sequence[str | None]) -> pa.Array:
    return pa.array(values, pa.string())


def _table(schema: pa.Schema, rows: Sequence[Sequence[Any]]) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)), schema=schema) if rows else schema.empty_table()


def _encoded(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", row_group_size=ROW_GROUP_ROWS)
    return bytes(sink.getvalue())


def _replace(path: Path, content: bytes) -> None:
    with suppress(FileNotFoundError):
        if path.read_bytes() == content:
            return
    write_atomically(path, content)
