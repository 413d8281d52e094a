"""The commands that read a snapshot. None touches the warehouse, so all work during a run."""

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from distill.cli.common import command, exclude_tiers, say, say_json, warn, warn_if_unknown
from distill.memory import KINDS
from distill.workspace import Workspace

if TYPE_CHECKING:
    from distill.serve.snapshot import Snapshot

REFRESH_S = 5

_user = click.option("--user", metavar="ID", help="Whose memory to read (default: shared only).")
_now = click.option("--now", metavar="TIME", help="The present (default: the user's last message).")
_budget = partial(click.option, "--budget", type=click.IntRange(0), show_default=True)


def _reading(function: Callable[..., None]) -> Callable[..., None]:
    source = click.option(
        "--from", "source", metavar="DIR|URL", help="Snapshots to read (default: indexes/)."
    )
    return source(exclude_tiers(function))


def _open(
    workspace: Workspace,
    source: str | None,
    exclude: tuple[str, ...],
    user: str | None,
    follow: bool = False,
) -> "Snapshot":
    from distill.serve.snapshot import Snapshot

    refresh_s = REFRESH_S if follow else None
    snapshot = Snapshot.open(source or workspace.indexes, exclude=exclude, refresh_s=refresh_s)
    warn_if_unknown(snapshot, user)
    return snapshot


def _explain_nothing(user: str | None) -> None:
    if user is None:
        warn("Nothing found in shared memory. Give --user ID to read a user's own too.")
    else:
        warn("Nothing found.")


@command()
@click.argument("query")
@_user
@click.option("--kind", "kinds", type=click.Choice(KINDS), multiple=True, metavar="KIND",
              help=f"Only this kind; may be repeated. Kinds: {', '.join(KINDS)}.")  # fmt: skip
@click.option("-k", type=click.IntRange(0), default=10, show_default=True, help="How many.")
@click.option("--as-of", metavar="DATE", help="Only what was true on this date.")
@click.option("--since", metavar="DATE", help="Only what was said on this date or later.")
@click.option("--until", metavar="DATE", help="Only what was said on this date or earlier.")
@click.option("--history", is_flag=True, help="Include superseded memories.")
@_now
@_reading
def search(
    query: str,
    user: str | None,
    kinds: tuple[str, ...],
    source: str | None,
    exclude: tuple[str, ...],
    workspace: Workspace,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the memories that best fit QUERY."""
    from distill.serve.tools import describe

    snapshot = _open(workspace, source, exclude, user)
    hits = snapshot.search(query, user, kinds or None, **options)
    if as_json:
        say_json([hit.to_dict() for hit in hits])
        return
    for hit in hits:
        say(f"{hit.score:5.2f}  {hit.id}\n       {describe(hit)}")
    if not hits:
        _explain_nothing(user)


@command()
@click.argument("query", default="")
@_user
@_budget(default=1000, help="Tokens.")
@_now
@_reading
def context(
    query: str,
    user: str | None,
    budget: int,
    now: str | None,
    source: str | None,
    exclude: tuple[str, ...],
    workspace: Workspace,
    as_json: bool,
) -> None:
    """Print what an agent would be told for QUERY; without one, the resident part."""
    snapshot = _open(workspace, source, exclude, user)
    found = snapshot.context(query, user, budget, now)
    if as_json:
        say_json(found.to_dict())
    elif found.text:
        say(found.text)
    else:
        _explain_nothing(user)


@command()
@click.argument("question")
@_user
@_budget(default=800, help="Tokens of context to choose the evidence by.")
@_now
@_reading
def ask(
    question: str,
    user: str | None,
    budget: int,
    now: str | None,
    source: str | None,
    exclude: tuple[str, ...],
    workspace: Workspace,
    as_json: bool,
) -> None:
    """Answer QUESTION with citations. With no model under [chat], print the evidence."""
    from distill.config.loading import load_settings
    from distill.serve.answering import answer
    from distill.serve.tools import describe

    chat, snapshot = load_settings(workspace).chat, _open(workspace, source, exclude, user)
    found, reply = snapshot.context(question, user, budget, now), None
    if chat is not None:
        from distill.analysts.chat.plain import complete

        reply = answer(question, found.memories, partial(complete, chat))
    citations = reply.citations if reply else {}
    if as_json:
        say_json(
            {
                "answer": reply.text if reply else None,
                "citations": {number: memory.id for number, memory in citations.items()},
                "evidence": [memory.to_dict() for memory in found.memories],
            }
        )
    elif not found.memories:
        _explain_nothing(user)
    elif reply:
        say("\n".join([reply.text, "", *(f"[{n}] {describe(m)}" for n, m in citations.items())]))
    else:
        warn("No model is set under [chat] in distill.toml, so this is the evidence.")
        say(found.text)


@command()
@_user
@_reading
def mcp(
    user: str | None,
    source: str | None,
    exclude: tuple[str, ...],
    workspace: Workspace,
    as_json: bool,
) -> None:
    """Offer one user's memory as MCP tools on standard input and output."""
    from distill.serve.mcp import serve_stdio

    snapshot = _open(workspace, source, exclude, user, follow=True)
    if user is None:
        warn("Only shared memory is on offer. Give --user ID to offer a user's own too.")
    serve_stdio(snapshot, user)


@command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65_535), default=8765, show_default=True,
              help="0 takes any free port.")  # fmt: skip
@_reading
def serve(
    host: str,
    port: int,
    source: str | None,
    exclude: tuple[str, ...],
    workspace: Workspace,
    as_json: bool,
) -> None:
    """Serve a read-only HTTP API and the live report, taking up each new snapshot.

    Any address but loopback needs a token in the environment variable DISTILL_TOKEN.
    """
    import uvicorn

    from distill.report.live import live_views
    from distill.report.metrics import ServerMetrics
    from distill.serve import http
    from distill.serve.snapshot import Snapshot
    from distill.serve.storage.follower import Follower

    token = os.environ.get(http.TOKEN_VARIABLE) or None
    http.check_exposure(host, token)
    follower = Follower(source or workspace.indexes, None, REFRESH_S)
    follower.answer(lambda release: release.encoder)  # so that no request waits for it
    snapshot = Snapshot(follower, exclude, {})
    views = live_views(follower, None if source else workspace, exclude)
    metrics = ServerMetrics(follower, None if source else workspace)
    app = http.create_app(snapshot, token, [views, metrics.router])
    app.middleware("http")(metrics.measure)
    with http.listen(host, port) as listener:
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if as_json:
            say_json({"url": url, "snapshot": snapshot.version})
        else:
            say(f"Serving snapshot {snapshot.version} at {url} (/report, /docs). Ctrl-C stops.")
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


COMMANDS = [search, context, ask, mcp, serve]
