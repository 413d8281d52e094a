"""Choosing the analyst."""

from dataclasses import dataclass

from distill.config import Settings
from distill.errors import UsageError
from distill.models.analyst import Analyst
from distill.models.ledger import Ledger
from distill.models.local.analyst import LocalAnalyst
from distill.workspace import Workspace


@dataclass(frozen=True)
class Limits:
    """Caps on one run. Reaching one pauses it."""

    max_cost: float | None = None
    max_calls: int | None = None
    deadline: float | None = None
    """On the clock of `time.time()`."""


def choose_analyst(
    workspace: Workspace, settings: Settings, ledger: Ledger, limits: Limits
) -> Analyst:
    """Only a [chat] table selects the chat analyst, never a key in the environment."""
    if settings.chat:
        raise UsageError("[chat] is not supported by this version.")
    return LocalAnalyst(ledger)
