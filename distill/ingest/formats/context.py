"""What a reader knows besides the record: the settings, and the file that it came from."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

from distill.config.logs import LogSettings
from distill.conversation import Message, Role
from distill.decoding import decode
from distill.ingest.exclusion import MessageExclusions
from distill.ingest.formats.turns import ROLES, read_turns
from distill.ingest.stitching.pieces import outline, short_hash
from distill.records.fields import Record, at_path, plain_name
from distill.records.timestamps import read_time


class Context:
    def __init__(
        self,
        settings: LogSettings,
        name: str,
        beside: Callable[[str], bytes | None] = lambda name: None,
    ) -> None:
        self.settings, self.name, self._beside = settings, name, beside
        self.path = PurePosixPath(name.replace("\\", "/").replace("!", "/"))
        """Of the file, with an archive as one of its folders."""
        self.in_path = settings.named_in(str(self.path))
        """The `user_id` and `conversation_id` that the path gives."""
        self.exclusions = MessageExclusions(settings.exclude)
        self.is_live = False
        """Whether its rows can change, as a database's do."""
        self.roles = ROLES | {name.casefold(): role for name, role in settings.roles.items()}
        self.remembered: dict[str, Any] = {}
        """What a reader keeps from one record of the file to the next."""
        self.is_unended = False
        """Whether the record is the file's last, with no newline after it."""
        self.assumed_encoding = ""
        """What the file has been read as, if it is not Unicode."""
        self._paths = settings.fields.model_dump(exclude_none=True)
        self._zone = UTC if settings.timezone == "UTC" else ZoneInfo(settings.timezone)

    def time(self, value: Any, *, in_utc: bool = False) -> datetime | None:
        """`in_utc` is for tools that are known to write UTC without saying so."""
        return read_time(value, self._zone, self.settings.day_first, naive_is_utc=in_utc)

    def text_beside(self, name: str) -> str:
        """A small file in the same folder of an export; "" if there is none."""
        return decode(self._beside(name) or b"")

    def id_of_growing(self, messages: Sequence[Message]) -> str:
        """For a file that is one conversation, has no id, and is written anew at each turn."""
        opening = next((each for each in messages if each.role == "user"), None)
        if opening is None or "conversation_id" in self.in_path:
            return ""
        began = opening.created_at and opening.created_at.timestamp()
        return f"c{short_hash(began or self.name, opening.id, outline(opening))}"

    def turns(self, raw: Any, role: Role = "user") -> list[Message]:
        return read_turns(raw, self.roles, role)

    def renamed(self, record: Record, *names: str) -> Record:
        """The record with these fields taken from where [logs.fields] says they are."""
        if not self._paths:
            return record
        paths = {name: self._paths[name] for name in names if name in self._paths}
        found = {name: at_path(record, path) for name, path in paths.items()}
        moved = {plain_name(path) for path in paths.values()}
        present = {plain_name(name) for name in record}
        found = {
            name: value
            for name, value in found.items()
            if value is not None or plain_name(paths[name]) in present
        }
        moved |= set(map(plain_name, found))
        return {name: v for name, v in record.items() if plain_name(name) not in moved} | found
