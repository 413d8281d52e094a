"""Who may use the console: this machine or a holder of the token, and never another site."""

from urllib.parse import urlsplit

from fastapi import Request

from distill.report.page import content_policy
from distill.serve.http import MAX_BODY_BYTES, bears, is_loopback

TOKEN_VARIABLE = "DISTILL_CONSOLE_TOKEN"
"""Not the token of `distill serve`: whoever may read as an agent may not erase."""
OTHER_SITE = "The console answers no request that another site makes."


def headers(script: str) -> dict[str, str]:
    """Behind escaping, a second guard: markup that did get in could neither run nor call out."""
    return {
        "Content-Security-Policy": f"{content_policy(script, True)}; frame-ancestors 'none'",
        "Cache-Control": "no-store",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "Cross-Origin-Resource-Policy": "same-origin",
    }


def refusal(request: Request, token: str | None) -> tuple[int, str] | None:
    """The status and the reason."""
    # A web page can point its own name at 127.0.0.1, but cannot change the name that it sends.
    if token is None and not is_loopback(request.url.hostname or ""):
        return 403, f"Use a loopback address, or start the console with {TOKEN_VARIABLE} set."
    if _is_from_another_site(request):
        return 403, OTHER_SITE
    if token is not None and not bears(request, token):
        return 401, (
            f"The token is missing or wrong. Reload, and give {TOKEN_VARIABLE} as the password, "
            "under any name."
        )
    size = int(request.headers.get("content-length", 0))
    if "transfer-encoding" in request.headers or size > MAX_BODY_BYTES:
        return 413, f"A form needs a Content-Length, of {MAX_BODY_BYTES:,} bytes at most."
    return None


def _is_from_another_site(request: Request) -> bool:
    """Browsers send Sec-Fetch-Site to loopback and over HTTPS, and elsewhere only the others."""
    sent = request.headers
    if "sec-fetch-site" in sent:
        return sent["sec-fetch-site"] not in ("same-origin", "none")
    source = sent.get("origin") or sent.get("referer")
    try:
        return source is not None and urlsplit(source).netloc != sent.get("host")
    except ValueError:
        return True
