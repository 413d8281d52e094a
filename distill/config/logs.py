"""How logs are read."""

import re
from pathlib import PurePath
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, field_validator

from distill.config.section import Section


def _known_encoding(name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except LookupError:
        raise ValueError('no such encoding; use a name such as "cp1251"') from None
    return name


Encoding = Annotated[str | None, AfterValidator(_known_encoding)]


def _path_pattern(pattern: str) -> re.Pattern[str]:
    named = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^/]+?)", re.escape(pattern.lstrip("/")))
    return re.compile("(?:^|/)" + named.replace(r"\*", "[^/]*") + "$")


class FieldSettings(Section):
    """Unusual names of columns or JSON fields. A dot reaches into a nested object."""

    conversation_id: str | None = None
    """What names the conversation."""
    user_id: str | None = None
    """What names the end user."""
    messages: str | None = None
    """What holds the list of messages, where a record is a whole conversation."""
    role: str | None = None
    """What says who is speaking."""
    content: str | None = None
    """What holds the text of a message."""
    name: str | None = None
    """What holds the speaker's name."""
    created_at: str | None = None
    """What holds the time."""
    outcome: str | None = None
    """What holds the outcome or rating."""
    message_id: str | None = None
    """What names a message, where a row is one."""
    reply_to: str | None = None
    """What names the message that a row answers, where rows name no conversation."""


class ExcludeSettings(Section):
    """Test, bot and opted-out traffic, which is never stored. Case is ignored; * is a wildcard."""

    users: tuple[str, ...] = ()
    """User ids to leave out, such as "test-*"."""
    metadata: dict[str, tuple[str | bool | int, ...]] = Field(default_factory=dict)
    """Metadata values that leave a conversation out, such as { environment = ["staging"] }."""
    messages: dict[str, tuple[str | bool | int, ...]] = Field(default_factory=dict)
    """Values that leave one message out and keep the rest, such as { via = ["trigger"] }."""
    private_notes: bool = True
    """Leave out what staff wrote for themselves, marked as by `public = false`."""

    @field_validator("metadata", "messages", mode="before")
    @classmethod
    def _allow_single_values(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {key: v if isinstance(v, list | tuple) else [v] for key, v in given.items()}


class MaskSettings(Section):
    """The secrets that are masked before anything is stored or sent."""

    passwords: bool = True
    """Passwords and passphrases."""
    pins: bool = True
    """PINs and passcodes."""
    security_codes: bool = True
    """Card security codes, one-time codes and answers to security questions."""
    api_keys: bool = True
    """API keys, access tokens and private keys."""
    national_ids: bool = True
    """Social security numbers and their like in other countries."""
    cards: bool = True
    """Payment-card numbers, down to their last four digits."""


class LogSettings(Section):
    """How logs are read."""

    guests: tuple[str, ...] = (
        *("anonymous", "anon", "guest", "unknown", "visitor", "anonymous_user", "guest_user"),
        *("default", "default_user", "default_user_id", "none", "null", "undefined", "n/a"),
    )
    """User ids that stand for many people. They count in studies and get no personal memory."""
    owner: str | None = Field(default=None, pattern=r"^\S(.*\S)?$", max_length=200)
    """The user of logs that name none, where --user is not given."""
    paths: tuple[str, ...] = ()
    """Where a file's path names its user or conversation: "{user_id}/{conversation_id}.json"."""
    projects: dict[str, str] = Field(default_factory=dict)
    """Folders whose coding sessions have a memory apart, as USER@NAME: { kiln = "~/src/kiln" }."""
    aliases: dict[str, str] = Field(default_factory=dict)
    """Two ids of one person: { "old id" = "id to keep" }."""
    roles: dict[str, Literal["user", "assistant", "system", "tool"]] = Field(default_factory=dict)
    """Unusual names of roles, such as { patient = "user", nurse = "assistant" }."""
    day_first: bool | None = None
    """Whether 02/03/2026 is 2 March (true) or 3 February (false). Unset, it stops the run."""
    timezone: str = "UTC"
    """Where the speakers are if a time has no offset or is in UTC, such as "Europe/Paris"."""
    encoding: Encoding = None
    """The encoding of logs that are not Unicode, such as "cp1250". Unset: Windows-1252."""
    max_rejected_share: float | None = Field(default=None, ge=0, le=1)
    """The run fails if more of its records are rejected. Unset: 0.2, once ten or all are."""
    max_record_mb: int = Field(default=64, ge=1, le=1024)
    """A larger line, array element or table row is rejected."""
    max_expansion: int = Field(default=500, ge=1)
    """An archive is refused once it has expanded past 32 MB and this many times its size."""
    fields: FieldSettings = Field(default_factory=FieldSettings)
    exclude: ExcludeSettings = Field(default_factory=ExcludeSettings)
    mask: MaskSettings = Field(default_factory=MaskSettings)

    def is_guest(self, user: str) -> bool:
        return user.strip().casefold() in {each.casefold() for each in self.guests}

    def ids_of(self, user: str) -> set[str]:
        """Every id of the person who has this one."""
        kept = self.aliases.get(user, user)
        in_projects = (f"{kept}@{name}" for name in self.projects)
        return {kept, *in_projects, *(old for old, new in self.aliases.items() if new == kept)}

    def named_in(self, path: str) -> dict[str, str]:
        """What the first of `paths` that fits the end of a path takes from it."""
        found = (_path_pattern(each).search(path) for each in self.paths)
        return next((each.groupdict() for each in found if each), {})

    @field_validator("paths")
    @classmethod
    def _name_something(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for pattern in patterns:
            names = sorted(re.findall(r"\{.*?\}", pattern))
            if not names or names != sorted({*names} & {"{user_id}", "{conversation_id}"}):
                raise ValueError("each needs {user_id}, {conversation_id} or both, once each")
        return patterns

    @field_validator("projects")
    @classmethod
    def _be_absolute(cls, projects: dict[str, str]) -> dict[str, str]:
        for name, folder in projects.items():
            if "@" in name or not (folder.startswith("~") or PurePath(folder).is_absolute()):
                raise ValueError(f"{name} needs a name without @, and its folder's whole path")
        return projects

    @field_validator("aliases")
    @classmethod
    def _refuse_chains(cls, aliases: dict[str, str]) -> dict[str, str]:
        for kept in aliases.values():
            if kept in aliases or not kept.strip():
                raise ValueError(f"{kept!r} cannot be an id to keep: it is blank or an old id too")
        return aliases

    @field_validator("timezone")
    @classmethod
    def _know_the_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError('no such time zone; use a name such as "Europe/Paris"') from None
        return name
