"""Addresses that say what to show, and tell nothing to whoever reads an access log."""

import base64
import json
import os
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from markupsafe import Markup

from distill.errors import UsageError
from distill.files import write_atomically
from distill.wording import printable

KEY_BYTES = 32


class NotFound(UsageError):
    """An address leads to nothing, or no longer does."""


class Addresses:
    """A view's arguments are encrypted under the workspace's key, the same ones always alike."""

    def __init__(self, key_file: Path) -> None:
        if not key_file.exists() or key_file.stat().st_size != KEY_BYTES:
            write_atomically(key_file, os.urandom(KEY_BYTES))
        self._cipher = AESSIV(key_file.read_bytes())

    def to(self, view: str, /, **arguments: Any) -> str:
        given = {name: each for name, each in arguments.items() if each not in (None, "")}
        if not given:
            return f"/{view}"
        sealed = self._cipher.encrypt(json.dumps(given, sort_keys=True).encode(), [view.encode()])
        return f"/{view}/{base64.urlsafe_b64encode(sealed).decode().rstrip('=')}"

    def arguments(self, view: str, sealed: str) -> dict[str, Any]:
        if not sealed:
            return {}
        try:
            content = base64.urlsafe_b64decode(sealed + "==")
            return dict(json.loads(self._cipher.decrypt(content, [view.encode()])))
        except (InvalidTag, ValueError):
            raise NotFound("This address is cut short, or is of another workspace.") from None


class Link(str):
    """A text that templates show as a link. It is how the report's charts come to lead on."""

    address: str

    def __new__(cls, text: str, address: str) -> "Link":
        link = super().__new__(cls, text)
        link.address = address
        return link

    def __html__(self) -> str:
        return Markup('<a href="{}">{}</a>').format(self.address, printable(str(self)))
