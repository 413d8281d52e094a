"""Store a small workspace as this version writes it, for every later version to open.

python -m scripts.freeze_workspace

The archive is named after the snapshot format and the warehouse's last migration. Make one
whenever either changes, and never make a released one again.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest.mock import patch

import fsspec

from distill import Snapshot
from distill.pipeline.run import Request, run
from distill.publish import part, placement
from distill.snapshot.manifest import ENCODER, FORMAT, part_path, read_manifest
from distill.store.migrate import MIGRATIONS
from distill.workspace import Workspace

STORED = Path(__file__).parent.parent / "tests" / "stored"
ARCHIVE = STORED / f"format-{FORMAT}-{max(MIGRATIONS.glob('*.sql')).stem}.tar.xz"
TALKS = [
    ("ilse", "2025-01-10T12:00+02:00", "gold", "I live in Tartu. I am allergic to walnuts."),
    ("ilse", "2025-06-02T20:30-05:00", "gold", "I moved, so I live in Quito now. I love rowing."),
    (
        "hiro",
        "2025-02-11T07:00+09:00",
        "basic",
        "I work as a surveyor. My daughter is called Efua.",
    ),
    ("nadir", "2025-03-12T10:00Z", "basic", "I drive a green van."),
    ("greta", "2025-03-13T11:00+01:00", "basic", "I keep bees on the roof."),
]
SETTINGS = '[[study]]\nname = "plans"\nfields.plan = { from = "metadata.plan" }\n'
SETTINGS += "[publish]\ncompact = true\n"
USERS = (None, "ilse", "hiro", "nadir")
ERASED = "greta"


def fill(folder: Path) -> None:
    """Logs, a study, a correction, an erasure and a patch: one of each thing that is stored."""

    def distill(*arguments: str) -> None:
        subprocess.run([sys.executable, "-m", "distill", *arguments], cwd=folder, check=True)

    with (folder / "log.jsonl").open("w", encoding="utf-8") as log:
        for number, (user, at, plan, text) in enumerate(TALKS):
            head = {"id": f"c{number}", "user_id": user, "created_at": at}
            body = {"metadata": {"plan": plan}, "messages": [{"role": "user", "content": text}]}
            print(json.dumps(head | body), file=log)
    (folder / "distill.toml").write_text(SETTINGS, encoding="utf-8")
    first, second, *rest = (folder / "log.jsonl").read_bytes().splitlines(keepends=True)
    # Read from memory, so that the warehouse records no path of this machine.
    fsspec.filesystem("memory").pipe("/log.jsonl", b"".join([first, *rest]))
    run(Workspace(folder), Request(("memory://log.jsonl",)))
    card = Snapshot.open(folder / "indexes").memories("nadir", ["card"])[0]
    distill("correct", card.id, "--text", "The user drives a blue van.")
    distill("forget", "--user", ERASED)
    fsspec.filesystem("memory").pipe("/later.jsonl", second)
    with (  # as in a large workspace
        patch.multiple(placement, MIN_ROWS_TO_PATCH=0, PATCHED_SHARES=(1, 1)),
        patch.object(part, "MIN_BYTES_TO_PACK", 0),
    ):
        run(Workspace(folder), Request(("memory://later.jsonl",)))


def expected(folder: Path) -> dict[str, object]:
    snapshot = Snapshot.open(folder / "indexes")
    memories = [m for user in USERS for m in snapshot.memories(user, history=True)]
    export = [sys.executable, "-m", "distill", "export", "conversations"]
    conversations = subprocess.check_output(export, cwd=folder).splitlines()
    return {
        "version": snapshot.version,
        "memories": [each.to_dict() for each in memories],
        "cards": snapshot.cards("ilse"),
        "conversations": [*map(json.loads, conversations)],
    }


def freeze(folder: Path, archive: Path) -> None:
    """The encoder's files are left out: they are large, and the test converts the model anew."""
    (folder / "expected.json").write_text(json.dumps(expected(folder), indent=1), encoding="utf-8")
    encoder = part_path(folder / "indexes", read_manifest(folder / "indexes").parts[ENCODER])
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:xz") as tar:
        for file in sorted(folder.rglob("*")):
            if (
                file.is_file()
                and file.parent != encoder
                and file.name not in ("lock", "holder.json")
            ):
                tar.add(file, file.relative_to(folder))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fill(Path(scratch))
        freeze(Path(scratch), ARCHIVE)
