"""The cases of one study, as columns."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from distill.conditions import Value
from distill.config.studies import OUTCOME, Study
from distill.memory import Source


class StudyError(Exception):
    """One study cannot go on, and the others can. The message holds no case's text."""


class Origin(NamedTuple):
    """Where a case comes from."""

    user: str | None
    """None for a row of a table."""
    id: str
    """The conversation's, or the row's number."""
    at: datetime | None = None
    primed: bool = False
    """Whether the agent had been given the study's rule, so that the outcome is no news."""
    quotes: Mapping[str, Sequence[str]] = {}
    """By field, the id of a message and the words in it that show the value."""
    doubts: Sequence[str] = ()
    """The fields of whose value the reader was not sure."""
    legible: bool = True
    """False where the reader did not know the language."""
    corrected: Mapping[str, str | None] = {}
    """By field, what had been read where a correction or a label gave another value."""


@dataclass(frozen=True)
class Cases:
    study: Study
    origins: list[Origin]
    columns: dict[str, list[Value]]
    """The fields, and the outcome if there is one."""
    numeric: set[str] = field(default_factory=set)
    aliases: dict[str, dict[str, str]] = field(default_factory=dict)
    """By field, the value that each other spelling stands for."""
    discovered: bool = False
    sampled: bool = False
    """Whether only some of the conversations that may be cases were read."""
    owner: str | None = None
    """The user, where the cases are theirs alone and may not be shared."""
    check: Mapping[str, Any] | None = None
    """The labelled sample beside what was read of it, as the step `teaching` records it."""
    held_back: bool = False
    """Whether its values were only guessed, and are withheld."""

    def __len__(self) -> int:
        return len(self.origins)

    @property
    def fields(self) -> dict[str, list[Value]]:
        return {name: column for name, column in self.columns.items() if name != OUTCOME}

    def take(self, rows: Sequence[int]) -> "Cases":
        columns = {name: [column[row] for row in rows] for name, column in self.columns.items()}
        return replace(self, origins=[self.origins[row] for row in rows], columns=columns)

    def users(self, rows: Iterable[int] | None = None) -> int:
        """How many people stand behind these cases. Each row of a table counts as one."""
        origins = self.origins if rows is None else (self.origins[row] for row in rows)
        return len({each.user or each.id for each in origins})

    def common_values(self, name: str, rows: Iterable[int], min_users: int) -> set[str]:
        """The categories that so many people have among these cases."""
        pairs = {(self.columns[name][row], self.origins[row].user or row) for row in rows}
        people = Counter(value for value, _ in pairs if value is not None)
        return {str(value) for value, number in people.items() if number >= min_users}

    def sources(self, name: str) -> list[Source]:
        """Ids only: a shared memory carries no quote."""
        return [
            Source(each.id, each.quotes[name][0] if name in each.quotes else None)
            for each in self.origins
            if each.user is not None
        ]

    def subject(self, name: str) -> str:
        """The study's own words for a field, which are the words that it will be asked for in."""
        declared = self.study.columns.get(name)
        about = self.study.about and f"{self.study.about.rstrip('.')}."
        return " ".join(filter(None, [about, declared.question if declared else None]))

    def provenance(self) -> dict[str, object]:
        """What every memory of a study says of its origin."""
        return {
            "study": self.study.name,
            "users": None if self.study.table else self.users(),
            "table": bool(self.study.table),
            "discovered": self.discovered,
        }
