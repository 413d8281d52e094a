"""The command that serves the operator's console."""

import os

import click

from distill.cli.common import command, say, say_json
from distill.workspace import Workspace


@command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65_535), default=8766, show_default=True,
              help="0 takes any free port.")  # fmt: skip
def console(host: str, port: int, workspace: Workspace, as_json: bool) -> None:
    """Check and correct the memory in a browser: users, studies, topics, contexts and runs.

    Any address but loopback needs a token in the environment variable DISTILL_CONSOLE_TOKEN.
    """
    import uvicorn

    from distill.console.app import create_app
    from distill.console.guard import TOKEN_VARIABLE
    from distill.serve import http
    from distill.store.warehouse import Warehouse

    token = os.environ.get(TOKEN_VARIABLE) or None
    http.check_exposure(host, token, TOKEN_VARIABLE)
    Warehouse.require(workspace.warehouse)
    app = create_app(workspace, token)
    with http.listen(host, port) as listener:
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if as_json:
            say_json({"url": url})
        else:
            say(f"The console is at {url}. Ctrl-C stops it.")
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


COMMANDS = [console]
