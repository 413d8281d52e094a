"""What each model's server turned out not to take, remembered so that it is learned once."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from distill.files import write_atomically
from distill.hashing import fingerprint
from distill.models.remote.endpoint import is_azure, is_openai
from distill.models.remote.troubles import Kind, Trouble

THINKS = "thinks"
"""The model reasons before it replies, and needs room for that."""

_FORMAT = r"response.format|json.schema|json.object|json mode|structured.output|grammar|guided"
_COMPLAINTS = {
    "temperature": "temperature",
    "max_tokens": "max_tokens",
    "max_completion_tokens": "max_completion_tokens",
    "json_schema": f"{_FORMAT}|schema",
    "json_object": _FORMAT,
    "store": r"\bstore\b",
    "system": r"system.{0,20}(role|message|prompt)|role.{0,80}system|developer instruction",
}
"""How servers name each optional feature of a request when they reject it."""
_OPENAI_REASONERS = re.compile(r"^o\d|gpt-?[5-9]")  # at Azure, in the name of a deployment
_WANTS_ROOM = re.compile(r"(thinking|reasoning).budget|budget_tokens")


class Dialects:
    def __init__(self, url: str, path: Path | None = None) -> None:
        self._url, self._path = url, path
        self._is_openai = is_openai(url)
        self.has_openai_models = self._is_openai or is_azure(url)
        self.outgrown: set[str] = set()
        """The models that were cut off while reasoning, in this run."""
        self._learned: dict[str, list[str]] = {}
        if path:
            with suppress(OSError, ValueError, TypeError):  # then it is all learned again
                self._learned = dict(json.loads(path.read_bytes()))

    def quirks(self, model: str) -> set[str]:
        """The features to leave out of a request, and THINKS."""
        quirks = set(self._learned.get(fingerprint(self._url, model), ()))
        quirks = quirks - {"store"} if self._is_openai else quirks | {"store"}
        # Known beforehand, because learning it from a batch would take a day.
        reasons = self.has_openai_models and _OPENAI_REASONERS.search(model.lower())
        return quirks | ({"temperature", THINKS} if reasons else set())

    def limit_field(self, model: str) -> str | None:
        """Ollama ignores the newer name, and OpenAI's reasoning models reject the older."""
        names = ["max_tokens", "max_completion_tokens"][:: -1 if self.has_openai_models else 1]
        return next((name for name in names if name not in self.quirks(model)), None)

    def learn(self, model: str, quirks: Collection[str]) -> None:
        if not (known := self.quirks(model)).issuperset(quirks):
            self.replace(model, known.union(quirks))

    def replace(self, model: str, quirks: Collection[str]) -> None:
        self._learned[fingerprint(self._url, model)] = sorted(quirks)
        if self._path:
            write_atomically(self._path, json.dumps(self._learned).encode())


def rejected_feature(trouble: Trouble, features: Collection[str]) -> str | None:
    """Which of a request's optional features the server complains of, if any."""
    if trouble.kind not in (Kind.REJECTED, Kind.SERVER) or wants_room_to_reason(trouble):
        return None
    said = trouble.said[:400].lower()
    return next(
        (f for f, words in _COMPLAINTS.items() if f in features and re.search(words, said)), None
    )


def wants_room_to_reason(trouble: Trouble) -> bool:
    """Whether the server says that the limit on the reply is below its budget for reasoning."""
    return trouble.kind == Kind.REJECTED and bool(_WANTS_ROOM.search(trouble.said[:400].lower()))


def dialects_path(data: Path) -> Path:
    return data / "dialects.json"
