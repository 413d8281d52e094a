"""A small read-only HTTP API. Queries and user ids travel in bodies, so no access log has them."""

import base64
import hmac
import ipaddress
import socket
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field

from distill.errors import DistillError, UsageError
from distill.serve.api_page import api_page, error_page
from distill.serve.query import MAX_QUERY_CHARACTERS
from distill.serve.snapshot import Snapshot
from distill.serve.tools import SCHEMAS

TOKEN_VARIABLE = "DISTILL_TOKEN"
MIN_TOKEN_CHARACTERS = 16
MAX_BODY_BYTES = 256 * 1024
PUBLIC_PATHS = ("/", "/health", "/docs", "/openapi.json")
"""They hold no memory, so they need no token."""


class ForUser(BaseModel):
    model_config = ConfigDict(extra="forbid")

    user: str | None = Field(None, description="Whose memory to read. None: shared memory only.")


class Asking(ForUser):
    query: str = Field(max_length=MAX_QUERY_CHARACTERS)
    now: str | None = Field(None, description="An ISO time. The default is the server's clock.")


class Search(Asking):
    kinds: list[str] | None = Field(None, description="Such as passage or card. None: all.")
    k: int = Field(10, ge=0, le=1000, description="How many memories.")
    as_of: str | None = Field(None, description="An ISO date: only what was true then.")
    since: str | None = Field(None, description="An ISO date: only what was said from then on.")
    until: str | None = Field(None, description="An ISO date: only what was said up to then.")
    history: bool = Field(False, description="Include superseded memories.")
    floor: bool = Field(False, description="Leave out memories below the relevance floor.")


class ContextFor(Asking):
    budget: int = Field(1000, ge=0, le=100_000, description="Tokens.")


class Cards(ForUser):
    user: str
    mode: str = Field("advanced", description="simple, enhanced, json or advanced.")


class Case(ForUser):
    study: str
    case: dict[str, Any] = Field(description="The value of each field.")


class Counting(ForUser):
    study: str
    where: dict[str, Any] | None = Field(None, description="A value or a list for each field.")
    by: str | None = Field(None, description="A field, outcome, week or month.")
    since: str | None = Field(None, description="An ISO date: the first day to count.")
    until: str | None = Field(None, description="An ISO date: the last day to count.")


class ToolCall(ForUser):
    name: str
    arguments: str | dict[str, Any] | None = Field(None, description="As the model gave them.")


def create_app(
    snapshot: Snapshot, token: str | None = None, routers: Sequence[APIRouter] = ()
) -> FastAPI:
    """With no token, only requests addressed to loopback are answered.

    Further `routers`, and routes added to the app later, are guarded in the same way.
    """
    app = FastAPI(
        title="distill",
        version=version("distill-memory"),
        docs_url=None,  # FastAPI's own pages load scripts from another site
        redoc_url=None,
    )
    app.state.snapshot = snapshot

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = _refusal(request, token) or await answer(request)
        response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
        return response

    @app.exception_handler(DistillError)
    def explain(request: Request, error: DistillError) -> Response:
        return _error(request, 400 if isinstance(error, UsageError) else 503, str(error))

    @app.exception_handler(RequestValidationError)
    def name_the_field(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return _error(request, 400, f"{'.'.join(map(str, first['loc']))!r:.80}: {first['msg']}.")

    @app.exception_handler(HTTPStatus.NOT_FOUND)
    @app.exception_handler(HTTPStatus.METHOD_NOT_ALLOWED)
    def no_such_route(request: Request, error: HTTPException) -> Response:
        if _is_browser(request):
            return HTMLResponse(error_page(error.status_code), error.status_code, error.headers)
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)

    @app.get("/health")
    def health() -> dict[str, Any]:
        """The snapshot being served, and its age."""
        age_s = (datetime.now(UTC) - snapshot.created_at).total_seconds()
        return {"status": "ok", "snapshot": snapshot.version, "age_s": round(age_s)}

    @app.get("/", include_in_schema=False)
    @app.get("/docs", include_in_schema=False)
    def docs() -> HTMLResponse:
        paths = {getattr(route, "path", None) for router in routers for route in router.routes}
        return HTMLResponse(api_page(app.openapi(), has_report="/report" in paths))

    declared = [Depends(HTTPBearer(auto_error=False))] if token else []
    for router in (_memory_routes(snapshot), *routers):
        app.include_router(router, dependencies=declared)
    return app


def _memory_routes(snapshot: Snapshot) -> APIRouter:
    router = APIRouter()

    @router.post("/search")
    def search(body: Search) -> list[dict[str, Any]]:
        """The user's memories and the shared ones, best first."""
        now = body.now or datetime.now(UTC)
        hits = snapshot.search(**body.model_dump(exclude={"now"}), now=now)
        return [hit.to_dict() for hit in hits]

    @router.post("/context")
    def context(body: ContextFor) -> dict[str, Any]:
        """Text for a prompt, within a token budget, and the memories that it shows."""
        now = body.now or datetime.now(UTC)
        return snapshot.context(body.query, body.user, body.budget, now).to_dict()

    @router.post("/cards")
    def cards(body: Cards) -> Any:
        """The user's active cards."""
        return snapshot.cards(body.user, body.mode)

    @router.post("/decide")
    def decide(body: Case) -> dict[str, Any]:
        """What a study's rule says of a case. The outcome is null where there is no evidence."""
        decision = snapshot.decide(body.study, body.case, body.user)
        return {"outcome": decision.outcome, "reason": decision.reason}

    @router.post("/count")
    def count(body: Counting) -> dict[str, Any]:
        """How many of a study's cases fit. The total is null where too few users are behind it."""
        return asdict(snapshot.count(**body.model_dump()))

    @router.get("/tools")
    def tools() -> list[dict[str, Any]]:
        """The tools' schemas, in OpenAI's shape."""
        return list(SCHEMAS)

    @router.post("/tools/call")
    def call_tool(body: ToolCall) -> dict[str, str]:
        """Run a model's tool call for a user. The content goes back to the model."""
        toolbox = snapshot.tools(body.user, now=datetime.now(UTC))
        return {"content": toolbox.call(body.name, body.arguments)}

    return router


def _refusal(request: Request, token: str | None) -> Response | None:
    if token is None:
        # A web page can point its own name at 127.0.0.1, but cannot change the name that it sends.
        if not is_loopback(request.url.hostname or ""):
            return _error(
                request, 403, f"Use a loopback address, or serve with {TOKEN_VARIABLE} set."
            )
    elif request.scope["path"] not in PUBLIC_PATHS and not bears(request, token):
        advice = "Send the token as `Authorization: Bearer TOKEN`."
        if _is_browser(request):
            advice = (
                "The token is missing or wrong. Reload, and give the server's "
                f"{TOKEN_VARIABLE} as the password, under any name."
            )
        refusal = _error(request, 401, advice)
        refusal.headers["WWW-Authenticate"] = 'Basic realm="distill"'
        return refusal
    if "transfer-encoding" in request.headers:
        return _error(request, 411, "Send the body with a Content-Length.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return _error(request, 413, f"A body may have {MAX_BODY_BYTES:,} bytes at most.")
    return None


def bears(request: Request, token: str) -> bool:
    """A browser cannot send a bearer token, so the token also serves as a Basic password."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    given = credentials.encode()
    if scheme.lower() == "basic":
        try:
            given = base64.b64decode(given).partition(b":")[2]
        except ValueError:
            return False
    return hmac.compare_digest(given, token.encode())


def _error(request: Request, status: int, message: str) -> Response:
    message = message.encode(errors="replace").decode()
    if _is_browser(request):
        return HTMLResponse(error_page(status, message), status)
    return JSONResponse({"detail": message}, status)


def _is_browser(request: Request) -> bool:
    """Whether a person opened this address. Java's client asks for HTML too, but not XHTML."""
    accepted = request.headers.get("accept", "")
    return request.method == "GET" and accepted.startswith("text/html,application/xhtml+xml")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_exposure(host: str, token: str | None, variable: str = TOKEN_VARIABLE) -> None:
    """Refuse to offer people's memories to a network without a token that is hard to guess."""
    if token is None and not is_loopback(host):
        raise UsageError(
            f"Serving on {host!r} needs a token. Set {variable}, for example to the output "
            "of `openssl rand -hex 24`."
        )
    if token is not None and (len(token) < MIN_TOKEN_CHARACTERS or not token.isascii()):
        raise UsageError(f"{variable} needs {MIN_TOKEN_CHARACTERS} or more ASCII characters.")


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise DistillError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try --host or --port."
        ) from None
