"""The report's page as routes of `distill serve`."""

import threading
from urllib.parse import parse_qs

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from distill.errors import UsageError
from distill.report.page import Report
from distill.serve.storage.follower import Follower
from distill.serve.storage.release import Release
from distill.workspace import Workspace

HEADERS = {"Content-Security-Policy": "frame-ancestors 'none'", "Referrer-Policy": "no-referrer"}


def live_views(
    follower: Follower, workspace: Workspace | None, exclude: tuple[str, ...] = ()
) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    one_at_a_time = threading.Lock()  # agents need the cores
    report: Report | None = None

    def page(release: Release, user: str | None) -> bytes:
        nonlocal report
        if report is None or report.release is not release:
            report = Report(release, workspace, exclude)
        try:
            return report.page(user, live=True)
        except UsageError as error:
            return report.page(live=True, notice=str(error))

    def respond(user: str | None) -> HTMLResponse:
        with one_at_a_time:
            content = follower.answer(lambda release: page(release, user))
        return HTMLResponse(content, 200, HEADERS)

    @router.get("/report")
    def shared() -> HTMLResponse:
        return respond(None)

    @router.post("/report")
    async def personal(request: Request) -> HTMLResponse:
        """The id comes in the body, so that no address or access log has it."""
        form = parse_qs((await request.body()).decode(errors="replace"))
        return await run_in_threadpool(respond, form.get("user", [""])[0] or None)

    return router
