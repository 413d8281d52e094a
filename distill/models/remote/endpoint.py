"""The connection to an OpenAI-compatible server. The key goes nowhere but into a header."""

import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from distill.errors import DistillError, UsageError
from distill.models.remote.troubles import MAX_BACKOFF_S, PASSING, Kind, Trouble

if TYPE_CHECKING:
    from openai import OpenAI

T = TypeVar("T")

OPENAI_URL = "https://api.openai.com/v1"
_AZURE_DOMAINS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
MIN_SECRET_LENGTH = 12
"""Shorter keys are placeholders such as "ollama", and also ordinary words."""


def is_openai(url: str) -> bool:
    """Its regional hosts, such as eu.api.openai.com, count too."""
    return f".{urlsplit(url).hostname}".endswith(".api.openai.com")


def is_azure(url: str) -> bool:
    return (urlsplit(url).hostname or "").endswith(_AZURE_DOMAINS)


@dataclass(frozen=True)
class Endpoint:
    table: str
    """The table of distill.toml that describes it, for messages."""
    base_url: str | None
    api_key_env: str
    timeout_s: float = 60
    retries: int = 5
    backoff_s: float = 1

    @cached_property
    def url(self) -> str:
        url = self.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or not url.isprintable() or " " in url:
            raise UsageError(
                f'`base_url` under [{self.table}] must look like "http://localhost:8000/v1".'
            )
        if "@" in parts.netloc or parts.query:
            raise UsageError(
                f"`base_url` under [{self.table}] must hold no password or query, since it is "
                "shown in messages. Put the key in the variable that `api_key_env` names."
            )
        return url.rstrip("/")

    @cached_property
    def key(self) -> str:
        key = os.environ.get(self.api_key_env, "").strip()
        if not key and is_openai(self.url):
            raise UsageError(
                f"[{self.table}] uses OpenAI, but {self._variable} is not set. Set it, or give "
                "`base_url` for another server."
            )
        if not (key.isascii() and key.isprintable()):
            raise UsageError(f"{self._variable} holds a line break or a character no key has.")
        return key

    @cached_property
    def client(self) -> "OpenAI":
        from openai import OpenAI

        # Retries are ours: the package's own would pass the caps uncounted.
        return OpenAI(
            base_url=self.url, api_key=self.key or "none", timeout=self.timeout_s, max_retries=0
        )

    @cached_property
    def _timed_client(self) -> "OpenAI":
        """For a model's answers. A batch's files may take as long as they keep moving."""
        from distill.models.remote.deadline import client_with_deadline

        return self.client.with_options(http_client=client_with_deadline())

    def attempt(self, call: Callable[["OpenAI"], T]) -> T:
        """Make one request. Raises Trouble, cut loose from the error that holds the headers."""
        import openai

        try:
            return call(self.client)
        except openai.APIStatusError as error:
            trouble = Trouble.from_response(error.status_code, error.body, error.response.headers)
        except openai.APIConnectionError as error:
            if type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout", "ProxyError"):
                trouble = Trouble(Kind.UNREACHABLE)
            else:
                timed_out = isinstance(error, openai.APITimeoutError)
                trouble = Trouble(Kind.TIMEOUT if timed_out else Kind.DROPPED)
        except (openai.APIError, json.JSONDecodeError):
            trouble = Trouble(Kind.SERVER, said="its reply is not JSON")
        raise trouble

    def attempt_json(self, call: Callable[["OpenAI"], Any]) -> dict[str, Any]:
        """The JSON of a raw response: compatible servers stray from the package's types."""
        body = self.attempt(lambda _: json.loads(self.without_key(call(self._timed_client).text)))
        if not isinstance(body, dict):
            raise Trouble(Kind.SERVER, said="its reply is not a JSON object")
        if error := body.get("error"):  # some gateways send errors with status 200
            code = error.get("code") if isinstance(error, dict) else None
            raise Trouble.from_response(code if isinstance(code, int) else 500, body)
        return body

    def retrying(self, attempt: Callable[[], T], retries: int | None = None) -> T:
        for done in range(self.retries if retries is None else retries):
            try:
                return attempt()
            except Trouble as trouble:
                if trouble.kind not in PASSING or trouble.retry_after_s > MAX_BACKOFF_S:
                    raise
                time.sleep(trouble.wait_s(done, self.backoff_s))
        return attempt()

    def without_key(self, text: str) -> str:
        key = os.environ.get(self.api_key_env, "").strip()
        return text.replace(key, "[key]") if len(key) >= MIN_SECRET_LENGTH else text

    def error(self, trouble: Trouble, model: str, *, quote: bool = False) -> DistillError:
        """Why the run stops. `quote` adds the server's words, if the request held no user's."""
        under = f"under [{self.table}]"
        advice = {
            Kind.KEY: f"refused the key. Check {self._variable}, and that it may use {model!r}.",
            Kind.MODEL: f"does not know the model {model!r}. Check `model` {under}, and that "
            "`base_url` ends where the API begins, usually in /v1.",
            Kind.QUOTA: "says that the account's quota is exhausted. Add credit, then run again.",
            Kind.UNREACHABLE: f"cannot be reached. Check that it runs, and `base_url` {under}.",
        }.get(trouble.kind, f"fails for {model!r}: {trouble}. Check the server, then run again.")
        quote = quote and bool(trouble.said) and trouble.kind != Kind.KEY  # that one shows the key
        said = f" It says: {self.without_key(trouble.said)[:300]}" if quote else ""
        return DistillError(f"The server at {self.url} {advice}{said}")

    @property
    def _variable(self) -> str:
        """A key pasted in place of the variable's name must not be repeated."""
        if self.api_key_env.isidentifier() and self.api_key_env.isupper():
            return self.api_key_env
        return f"the variable that `api_key_env` under [{self.table}] names"
