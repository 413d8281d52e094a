"""A case: a question, and what the memory must hold and an answer must say."""

from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from distill.config.section import Section
from distill.config.studies import Study
from distill.conversation import Conversation

Level = Literal["recall", "across", "proactive"]
LEVELS: tuple[Level, ...] = get_args(Level)
AGENT_TOOLS = ("search_user_memory", "search_conversations", "load_recent_conversations")
DEFAULT_BUDGET = 1000


def _as_text(value: object) -> object:
    """People write numbers and dates without quotes."""
    is_scalar = isinstance(value, int | float | date) and not isinstance(value, bool)
    return str(value) if is_scalar else value


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), BeforeValidator(_as_text)
]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]
OneOf = Annotated[Texts, Field(min_length=1)]
Choices = Annotated[tuple[OneOf, ...], BeforeValidator(_as_list)]


class Case(Section):
    """docs/evaluation.md describes each field."""

    id: Text
    question: Text
    user: Text | None = None
    level: Level = "recall"
    tag: Text | None = None
    now: datetime | None = None
    evidence: Texts = ()
    needed: Choices = ()
    answer: Text | None = None
    essential: Texts = ()
    important: Texts = ()
    optional: Texts = ()
    pitfalls: Texts = ()
    reveals: Texts = ()
    tools: Choices = ()

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if not (self.evidence or self.essential_points):
            raise ValueError("a case needs `evidence`, `needed`, `answer` or `essential`")
        if unknown := sorted({name for names in self.tools for name in names} - set(AGENT_TOOLS)):
            raise ValueError(f"there is no tool {unknown[0]!r}. Tools: {', '.join(AGENT_TOOLS)}")
        if self.tools and not self.reveals:
            raise ValueError("`tools` is scored only in a dialogue, which needs `reveals`")
        return self

    @property
    def names(self) -> set[str | None]:
        """By any of which it can be chosen."""
        return {self.id, self.user, self.level, self.tag}

    @property
    def query(self) -> str:
        """All that the user says, as one question."""
        return " ".join([self.question, *self.reveals])

    @property
    def essential_points(self) -> tuple[str, ...]:
        """Without a rubric, the reference answer or else the needed details stand in for one."""
        if self.essential:
            return self.essential
        if self.answer:
            return (f"Agrees with this answer: {self.answer}",)
        return tuple(f"Gives this detail: {spellings[0]}" for spellings in self.needed)


@dataclass(frozen=True)
class Suite:
    """The content of a file of cases. Without logs, it is asked of the workspace's snapshots."""

    cases: tuple[Case, ...]
    budget: int = DEFAULT_BUDGET
    logs: tuple[Path, ...] = ()
    conversations: tuple[Conversation, ...] = ()
    """Logs that came inside the file."""
    studies: tuple[Study, ...] | None = None
    """None: those of the workspace."""

    @property
    def has_logs(self) -> bool:
        return bool(self.logs or self.conversations)
