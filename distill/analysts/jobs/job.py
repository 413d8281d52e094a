"""A job: one typed question that either analyst can answer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel

Reply = TypeVar("Reply", bound=BaseModel)


@dataclass(frozen=True)
class Job(ABC, Generic[Reply]):
    """The answer must be a function of `payload()` alone, because the ledger is keyed by it."""

    name: ClassVar[str]
    """Also names the prompt, prompts/NAME.md, and the job in settings and reports."""
    reply_type: ClassVar[type[BaseModel]]
    """Fits a strict JSON schema: no dicts with free keys, and no tuples."""

    owner: str | None
    """The one user whose text the job holds; None if it holds only what may be shared."""

    @abstractmethod
    def payload(self) -> dict[str, Any]:
        """The job's data as JSON values: all that a chat model sees beside the prompt."""

    def split(self) -> Sequence[Self]:
        """Smaller jobs that cover this one, for when it overflows a model; none if it cannot."""
        return ()

    def merge(self, replies: Sequence[Reply]) -> Reply:
        """Join the replies to `split()`, given in its order."""
        raise NotImplementedError

    def reply_tokens(self) -> int:
        """About how long a chat model's reply will be, for packing requests and planning cost."""
        return 150
