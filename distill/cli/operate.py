"""The commands that look after published snapshots."""

import sys
from collections import Counter
from dataclasses import asdict

import click

from distill.cli.common import command, say, say_json, say_table
from distill.errors import DistillError, UsageError
from distill.workspace import Workspace


@command()
@click.option("--last", type=click.IntRange(min=1), default=7, metavar="N", show_default=True,
              help="How many runs to list.")  # fmt: skip
@click.option(
    "--max-age",
    type=click.FloatRange(min=0, min_open=True),
    metavar="HOURS",
    help="When the snapshot counts as stale (default: `stale_after_hours` under [publish]).",
)
def status(last: int, max_age: float | None, workspace: Workspace, as_json: bool) -> None:
    """Show the last runs and their notes, pending work and the snapshot's age.

    Exits with 1 if the snapshot is stale or damaged, or an erasure is unfinished or rejected.
    """
    from distill.pipeline.report import describe_cost
    from distill.pipeline.status import read_status

    now = read_status(workspace, last, max_age)
    if as_json:
        say_json(asdict(now))
        sys.exit(0 if now.healthy else 1)
    for problem in now.problems:
        say(f"PROBLEM: {problem}")
    if now.snapshot_age_hours is not None:
        say(
            f"Snapshot {now.snapshot} is {now.snapshot_age_hours:.1f} hours old, and was last "
            f"confirmed {now.confirmed_hours_ago:.1f} hours ago{': STALE' if now.stale else ''}."
        )
    elif now.snapshot is None:
        say(f"No snapshot is published in {workspace.indexes} yet.")
    if now.running:
        say(f"Running: {now.running}")
    elif now.pending_users is not None:
        say(f"Users with pending work: {now.pending_users}")
    say(f"Waiting files in the inbox: {now.inbox_files}. Batches out: {now.pending_batches}.")
    rows = [
        (
            *(run["started_at"][:19], run["command"], run["outcome"], run["seconds"]),
            *(run["model_calls"], sum(run["failed_jobs"].values()), describe_cost(run["cost"])),
            run["error"]
            or run["paused"]
            or (run["snapshot"] if run["published"] else run.get("progress", "")),
        )
        for run in now.runs
    ]
    if rows:
        header = ("started", "command", "outcome", "seconds", "calls", "failed", "cost", "result")
        say_table(header, rows)
    for note in now.notes:
        say(note)
    sys.exit(0 if now.healthy else 1)


@command()
def snapshots(workspace: Workspace, as_json: bool) -> None:
    """List the snapshots that are kept, oldest first."""
    from distill.publish.shelf import Shelf

    shelf = Shelf(workspace.indexes)
    states = dict.fromkeys(shelf.releases(), "was live") | {shelf.live: "live"}
    listed = [
        {
            "version": version,
            "state": states.get(version, "staged") if manifest else "damaged",
            "created_at": manifest and manifest.created_at,
            "memories": manifest and manifest.counts.total(),
            "encoder": manifest and manifest.encoder["model"],
        }
        for version in shelf.versions()
        for manifest in [shelf.readable_manifest(version)]
    ]
    if as_json:
        say_json(listed)
    elif listed:
        say_table(list(listed[0]), [list(each.values()) for each in listed])
    else:
        say(f"No snapshot is published in {workspace.indexes} yet.")


@command()
@click.argument("old", required=False)
@click.argument("new", required=False)
@click.option("--user", metavar="ID", help="List this user's changes instead of the shared ones.")
def diff(
    old: str | None, new: str | None, user: str | None, workspace: Workspace, as_json: bool
) -> None:
    """Show which memories were added, reworded or removed between two snapshots.

    NEW is by default a staged snapshot, or else the live one. OLD is the one that was live before.
    """
    from distill.publish.diff import changes
    from distill.publish.shelf import Shelf

    shelf = Shelf(workspace.indexes)
    newest = max(shelf.versions(), default=None)
    after = shelf.manifest(new or (shelf.live if newest in shelf.releases() else newest))
    if old is None:
        if (old := shelf.live_before(after.version)) is None:
            raise UsageError(f"There is no snapshot before {after.version} to compare it with.")
        if old not in shelf.versions():
            raise UsageError(
                f"Snapshot {old}, which was live before {after.version}, is no longer kept. "
                "`distill snapshots` lists those that are."
            )
    counts: dict[str, Counter[str]] = {}
    listed = []
    for change, memory, before in changes(shelf, shelf.manifest(old), after):
        if user in (None, memory.user):
            counts.setdefault(memory.kind, Counter())[change] += 1
        if memory.user == user:
            was = {"was": before.text} if before else {}
            listed.append({"change": change, "id": memory.id, "text": memory.text} | was)
    if as_json:
        say_json({"old": old, "new": after.version, "counts": counts, "changes": listed})
        return
    say(f"From {old} to {after.version}")
    if not counts:
        say("Nothing changed." if user is None else f"Nothing of user {user!r} changed.")
        return
    ways = ("added", "changed", "removed")
    say_table(("kind", *ways), [(kind, *(n[way] for way in ways)) for kind, n in counts.items()])
    for each in listed:
        say(f"{each['change']} {each['id']}: {each['text']}")
        if "was" in each:
            say(f"  was: {each['was']}")
    if not listed:
        say("All of these are personal: --user ID lists one user's.")


@command()
@click.argument("version", required=False)
def verify(version: str | None, workspace: Workspace, as_json: bool) -> None:
    """Audit a snapshot in full, by default the live one. Exits with 1 if anything is wrong."""
    from distill.pipeline.publishing import Publisher
    from distill.pipeline.run import Request, take_workspace

    with take_workspace(workspace, Request(command="verify")) as held:
        manifest = held.shelf.manifest(version)
        findings = Publisher(held).verify(manifest)
    if as_json:
        say_json({"snapshot": manifest.version, "findings": findings})
    else:
        say("\n".join(findings) or f"Snapshot {manifest.version} is sound.")
    if findings:
        raise DistillError(f"Snapshot {manifest.version} failed its audit.")


@command()
@click.argument("version", required=False)
@click.option("--force", is_flag=True, help="Accept a drop in counts, or a failed probe.")
def promote(version: str | None, force: bool, workspace: Workspace, as_json: bool) -> None:
    """Audit a snapshot, by default the newest, and make it live."""
    from distill.pipeline.publishing import Publisher
    from distill.pipeline.run import Request, take_workspace

    with take_workspace(workspace, Request(command="promote")) as held:
        _say_live(Publisher(held).promote(version, force=force), as_json)


@command()
def rollback(workspace: Workspace, as_json: bool) -> None:
    """Make the previous snapshot live, until logs, settings or the journal change."""
    from distill.pipeline.publishing import Publisher
    from distill.pipeline.run import Request, take_workspace

    with take_workspace(workspace, Request(command="rollback")) as held:
        _say_live(Publisher(held).rollback(), as_json)


def _say_live(version: str, as_json: bool) -> None:
    if as_json:
        say_json({"snapshot": version})
    else:
        say(f"Snapshot {version} is live.")


COMMANDS = [status, snapshots, diff, verify, promote, rollback]
