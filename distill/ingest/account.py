"""Where each record of the logs went."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from distill.records.rejects import ADVICE, Reject

MAX_NOTES = 10
DEFAULT_REJECTED_SHARE = 0.2
DEFAULT_REJECTED_COUNT = 10


@dataclass
class Ingested:
    """read = stored + duplicates + rejected + left out, all in records."""

    read: int = 0
    stored: int = 0
    duplicates: int = 0
    rejects: list[Reject] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """Sound records that are not wanted, by reason."""
    sizes: dict[tuple[str, str], int] = field(default_factory=dict)
    """The messages in each conversation that is new or updated."""
    formats: Counter[str] = field(default_factory=Counter)
    databases: int = 0
    files: int = 0
    unchanged_files: int = 0
    notes: list[str] = field(default_factory=list)
    """No text of a log goes into a note."""
    _noted: Counter[str] = field(default_factory=Counter)

    @property
    def conversations(self) -> int:
        return len(self.sizes)

    @property
    def messages(self) -> int:
        return sum(self.sizes.values())

    @property
    def rejected(self) -> int:
        return len(self.rejects)

    @property
    def judged(self) -> int:
        """The records that could have been rejected: a session's skipped events could not."""
        return self.read - self.left_out["harness_event"] - self.left_out["unknown_event"]

    @property
    def dropped(self) -> Counter[str]:
        """Everything not stored, by reason."""
        rejected = Counter(each.reason for each in self.rejects)
        return +Counter(duplicate=self.duplicates) + self.left_out + rejected

    def pass_over(self, why: str) -> None:
        self._note(f"Passed over: {why}", instead="Passed over: further files.")

    def note_encoding(self, file: str, encoding: str) -> None:
        self._note(
            f"{file} is not Unicode, and was read as {encoding}. If its letters come out wrong, "
            "set `encoding` in [logs] and ingest it again.",
            instead=f"Further files were read as {encoding}.",
        )

    def note_voices(self, file: str, gives: str) -> None:
        self._note(
            f"{file} gives {gives}. `distill inspect` shows how it is read, and [logs.fields] and "
            "[logs.roles] name what is unusual in it.",
            instead="Further files give no dialogue, or only one side of it.",
        )

    def _note(self, note: str, instead: str) -> None:
        """Past a few notes of a kind, one stands for the rest."""
        self._noted[instead] += 1
        if self._noted[instead] <= MAX_NOTES + 1:
            self.notes.append(note if self._noted[instead] <= MAX_NOTES else instead)

    def refuse(self, file: str, line: int, reason: str) -> None:
        if reason in ADVICE:
            self.rejects.append(Reject(file, line, reason))
        else:
            self.left_out[reason] += 1

    def to_dict(self) -> dict[str, Any]:
        names = ("conversations", "messages", "read", "stored", "duplicates", "rejected")
        names_too = ("left_out", "formats", "files", "unchanged_files", "databases", "notes")
        return {name: getattr(self, name) for name in (*names, *names_too)}


def describe_rejects(rejects: list[Reject]) -> list[str]:
    """The first of each reason, the commonest reason first."""
    first = {each.reason: each for each in reversed(rejects)}
    return [
        f"{first[reason]}{f' ({count - 1:,} more like it.)' if count > 1 else ''}"
        for reason, count in Counter(each.reason for each in rejects).most_common()
    ]


def are_too_many(rejected: int, read: int, share: float | None) -> bool:
    if share is not None:
        return rejected > share * read
    is_many = rejected >= DEFAULT_REJECTED_COUNT and rejected > DEFAULT_REJECTED_SHARE * read
    return is_many or 0 < rejected == read
