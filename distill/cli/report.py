"""The command that shows what was learned."""

from pathlib import Path

import click

from distill.cli.common import command, exclude_tiers, say, say_json
from distill.errors import DistillError, UsageError
from distill.files import write_atomically
from distill.hashing import fingerprint
from distill.workspace import Workspace


@command()
@click.option("--user", metavar="ID", help="Add this user's memories, with quotes.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Where to write it (default: in data/reports/).",
)
@click.option("--snapshot", metavar="VERSION", help="Show this one (default: the live one).")
@exclude_tiers
def report(
    workspace: Workspace,
    as_json: bool,
    user: str | None,
    out: Path | None,
    snapshot: str | None,
    exclude: tuple[str, ...],
) -> None:
    """Write one HTML file that shows what was learned. It works offline.

    Without --user it holds nothing personal.
    """
    from distill.report.page import Report
    from distill.serve.storage.follower import Follower

    name = "report.html" if user is None else f"user-{fingerprint(user)[:12]}.html"
    path = out.expanduser() if out else workspace.reports / name
    if path.exists() and path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{path} exists and is not an HTML file. Choose another --out.")
    version, page = Follower(workspace.indexes, snapshot, None).answer(
        lambda release: (release.manifest.version, Report(release, workspace, exclude).page(user))
    )
    try:
        write_atomically(path, page, 0o644 if user is None else 0o600)
    except OSError as error:
        raise DistillError(f"Cannot write {path}: {error.strerror}.") from None
    if as_json:
        say_json({"path": str(path), "snapshot": version, "bytes": len(page)})
    else:
        say(f"Wrote {path}. Open {path.absolute().as_uri()} in a browser.")


COMMANDS = [report]
