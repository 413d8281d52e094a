"""What models need of the ledger, where all their work is kept by a hash of its inputs."""

from collections.abc import Mapping
from typing import Protocol


class Ledger(Protocol):
    """An entry's owner is the user whose text went into it, so that it is erased with them."""

    def get(self, owners: Mapping[str, str | None]) -> dict[str, bytes]:
        """The stored values among the keys of `owners`, which gives the owner of each."""

    def put(self, key: str, owner: str | None, job: str, value: bytes) -> None:
        """Keep a value. It is readable at once, and on disk within a few seconds of work."""

    def flush(self) -> None:
        """Put everything on disk now."""
