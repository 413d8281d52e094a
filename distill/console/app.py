"""The console's routes. GET shows a view. POST ends in a redirect, so Back and reload work."""

import importlib
import inspect
import logging
import threading
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse

from distill.console import guard
from distill.console.addresses import NotFound
from distill.console.rendering import script
from distill.console.views import ACTIONS, SEARCHES, VIEWS, runs, topics
from distill.console.visit import PAGE_ROWS, Console, Form, Visit
from distill.errors import DistillError, UsageError
from distill.faults import public_reason
from distill.serve.storage.release import Release
from distill.workspace import Workspace

MAX_SEARCH_CHARACTERS = 1000
"""Of each field, since it becomes part of an address."""
NO_SUCH_PAGE = "The console has no such page."

log = logging.getLogger("distill")


def create_app(workspace: Workspace, token: str | None = None) -> FastAPI:
    app, console = FastAPI(openapi_url=None), Console(workspace)
    headers = guard.headers(script())
    threading.Thread(target=_warm_up, args=(console,), daemon=True).start()

    @app.middleware("http")
    async def guarded(
        request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if refusal := guard.refusal(request, token):
            response = _error(console, *refusal, is_refusal=True)
        else:
            response = await answer(request)
        response.headers.update(headers)
        return response

    @app.get("/")
    def start() -> Response:
        return RedirectResponse("/users", 303)

    @app.get("/{path:path}")
    def show(path: str) -> Response:
        return _answer(console, path, None)

    @app.post("/{path:path}")
    async def submit(path: str, request: Request) -> Response:
        body = (await request.body()).decode(errors="replace")
        form = dict(parse_qsl(body, keep_blank_values=True))
        return await run_in_threadpool(_answer, console, path, form)

    return app


def _answer(console: Console, path: str, form: Form | None) -> Response:
    name, _, sealed = path.partition("/")

    def visit(release: Release | None) -> Response:
        arguments = console.addresses.arguments(name, sealed)
        with console.tables() as tables:
            here = Visit(console, tables, release, name, arguments)
            return _show(here) if form is None else _submit(here, form)

    try:
        return console.with_release(visit)
    except DistillError as error:
        status = 404 if isinstance(error, NotFound) else 400 if error.exit_code == 2 else 503
        return _error(console, status, str(error))
    except Exception as error:  # whose message and traceback may hold a user's words
        log.error("The console could not answer: %s", reason := public_reason(error))
        return _error(console, 500, f"The console could not answer: {reason}")


def _show(visit: Visit) -> Response:
    notice = visit.arguments.pop("notice", None)
    page = _call(VIEWS, visit)
    if isinstance(page, Response):
        return page
    frame = {"visit": visit, "section": page.section, "notice": notice, "page_rows": PAGE_ROWS}
    template = visit.console.templates.get_template(f"console/{page.template}")
    html = template.render(frame | {"standing": runs.standing_of(visit)} | page.context)
    return HTMLResponse(html.encode(errors="replace"))


def _submit(visit: Visit, form: Form) -> Response:
    if visit.view in SEARCHES:
        asked = {name: form.get(name, "")[:MAX_SEARCH_CHARACTERS] for name in SEARCHES[visit.view]}
        return RedirectResponse(visit.to(visit.view, **asked), 303)
    if "back" not in visit.arguments:
        raise NotFound(NO_SUCH_PAGE)
    view, arguments = visit.arguments.pop("back")
    try:
        address = _call(ACTIONS, visit, form) or visit.to(view, **arguments)
    except UsageError as error:
        address = visit.to(view, **arguments, notice=f"Nothing was changed. {error}")
    return RedirectResponse(address, 303)


def _call(functions: Mapping[str, Callable[..., Any]], visit: Visit, *more: Form) -> Any:
    try:
        function = functions[visit.view]
        inspect.signature(function).bind(visit, *more, **visit.arguments)
    except (KeyError, TypeError):
        raise NotFound(NO_SUCH_PAGE) from None
    return function(visit, *more, **visit.arguments)


def _error(console: Console, status: int, message: str, is_refusal: bool = False) -> Response:
    html = console.templates.get_template("console/error.html").render(
        message=message, is_refusal=is_refusal, may_confirm=message == guard.OTHER_SITE
    )
    headers = {"WWW-Authenticate": 'Basic realm="distill console"'} if status == 401 else {}
    return HTMLResponse(html.encode(errors="replace"), status, headers)


def _warm_up(console: Console) -> None:
    """So that no first page waits for what is slow to load. A fault shows in its view."""
    for name in console.templates.list_templates(["html"]):
        console.templates.get_template(name)
    for module in ("networkx", "scipy.spatial", "scipy.special"):  # for graphs and intervals
        importlib.import_module(module)
    with suppress(DistillError, OSError):
        console.with_release(lambda release: release and release.encoder)
        console.with_release(lambda release: release and topics.map_of(console, release))
