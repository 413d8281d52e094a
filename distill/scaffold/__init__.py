"""The files of a new workspace."""

import re
import socket
import textwrap
from collections.abc import Iterator
from pathlib import Path

from distill.config.manual import tables
from distill.hashing import fingerprint
from distill.workspace import Workspace

TEMPLATES = Path(__file__).with_name("templates")
COPIED = ("flows/nightly.py", "flows/backfill.py", "prefect.yaml")
IGNORED = "/data/\n/erasures/\n/indexes/\n"


def write_workspace(workspace: Workspace) -> dict[str, bool]:
    """Write each file that is not there yet. Returns, by name, whether it was written."""
    contents = {"distill.toml": "\n".join(_commented_settings()) + "\n", ".gitignore": IGNORED}
    contents |= {name: (TEMPLATES / name).read_text(encoding="utf-8") for name in COPIED}
    contents["prefect.yaml"] = re.sub(
        r"(?m)^  - name: \w+$", rf"\g<0>-{deployment_suffix(workspace)}", contents["prefect.yaml"]
    )
    written = {name: not (workspace.root / name).exists() for name in contents}
    for name in filter(written.get, contents):
        (workspace.root / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace.root / name).write_text(contents[name], encoding="utf-8")
    return written


def deployment_suffix(workspace: Workspace) -> str:
    """What sets this workspace's deployments apart from others' on the same Prefect server."""
    root = workspace.root.resolve()
    words = re.findall(r"[a-z0-9]+", root.name.lower())
    return "-".join([*words, fingerprint(socket.gethostname(), str(root))[:6]])


def _commented_settings() -> Iterator[str]:
    yield "## Every setting, with its default. To change one, remove the # before it and before"
    yield "## the heading of its table."
    for table in tables():
        yield ""
        if table.heading:
            yield from _remark(table.meaning)
            yield f"# {table.heading}"
        for setting in table.settings:
            yield from _remark(setting.meaning + (" Required." if setting.required else ""))
            yield f"# {setting.key} = {setting.default or '...'}"


def _remark(text: str) -> list[str]:
    return textwrap.wrap(text, 100, initial_indent="## ", subsequent_indent="## ")
