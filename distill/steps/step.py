"""What a step is given, and what it gives back.

A step never touches the store. It may be run again from its start whenever the analyst has had to
wait, so it has no side effects and gives the same result for the same input.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from distill.analysts.analyst import Analyst
from distill.analysts.jobs.job import Job
from distill.config import Settings
from distill.conversation import Conversation
from distill.journal import Entry
from distill.memory import Memory
from distill.models.embedder import Embedder
from distill.workspace import Workspace

Record = dict[str, Any]
FINDING_PREFIX = "insight-"
"""The id of a plug-in's finding is this, the name of its step, a hyphen and a hash."""


@dataclass
class StepResult:
    memories: list[Memory] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    """JSON that is stored for later steps and runs, and never published."""
    dropped: Counter[str] = field(default_factory=Counter)
    """How much was left out, by reason."""
    notes: list[str] = field(default_factory=list)
    """What the operator should know. Ids and counts only: notes reach logs and Prefect."""


@dataclass(frozen=True)
class Tools:
    workspace: Workspace
    settings: Settings
    analyst: Analyst
    embed: Embedder
    """The encoder for grouping texts, behind the ledger."""


@dataclass(frozen=True)
class History:
    """All that a step may know of one user."""

    user: str
    conversations: list[Conversation]
    """In time order."""
    needed: dict[str, StepResult]
    """This user's results of the steps named in `needs`."""
    previous: StepResult
    """This step's last result for the user, if it `grows`. Empty after an erasure."""
    journal: list[Entry]
    """This user's entries that the step `obeys`, oldest first."""


class Corpus(Protocol):
    """What a shared step may know. It reads what user steps made, so as not to read every log."""

    @property
    def previous(self) -> StepResult:
        """This step's last result, if it `grows`. Empty after an erasure."""

    @property
    def journal(self) -> list[Entry]:
        """Everybody's entries that the step `obeys`, oldest first."""

    def memories(self, step: str) -> Iterator[Memory]:
        """The memories of a step named in `needs`, by user."""

    def records(self, step: str) -> Iterator[tuple[str, Record]]:
        """The records of a step named in `needs`, each with its user ("" if the step is shared)."""

    def conversations(self, keys: Sequence[tuple[str, str]]) -> list[Conversation]:
        """Conversations by (user, id)."""


@dataclass(frozen=True, kw_only=True)
class Step:
    """A step is done again for a unit when anything named here, or its input, has changed."""

    name: str
    version: int = 1
    """Raise it when the step's code gives different results."""
    needs: tuple[str, ...] = ()
    jobs: tuple[type[Job[Any]], ...] = ()
    local_jobs: tuple[type[Job[Any]], ...] = ()
    """Those that it also gives to `answer_locally`, whichever analyst is chosen."""
    actions: tuple[str, ...] = ()
    """The journal entries that it obeys."""
    recipe: Callable[[Tools], object] = lambda tools: None
    """The settings and files that its result depends on, as JSON values."""
    grows: bool = False
    """Whether it builds on its previous result. Nothing else may be derived from such a step."""
    provider: str | None = None
    """For a plug-in, the name and version of its package."""

    def obeys(self, entry: Entry) -> bool:
        """An entry about a plug-in's finding is for that plug-in alone, which obeys no other."""
        named = str(entry.target.get("memory")).rpartition("-")[0]
        if self.provider:
            return entry.action in self.actions and named == FINDING_PREFIX + self.name
        return entry.action in self.actions and not named.startswith(FINDING_PREFIX)


@dataclass(frozen=True, kw_only=True)
class UserStep(Step):
    distil: Callable[[History, Tools], StepResult]
    guests: bool = False
    """Whether it also reads guests' conversations. Only its records are kept for them."""


@dataclass(frozen=True, kw_only=True)
class SharedStep(Step):
    distil: Callable[[Corpus, Tools], StepResult]
