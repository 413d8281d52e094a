"""What the readers of sessions share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from typing import Literal, NamedTuple

from distill.conversation import Conversation, Message
from distill.ingest.formats.context import Context
from distill.records.fields import Record, as_word

Use = Literal["read", "harness_event", "unknown_event"]

_HARNESS_TAGS = (
    "system-reminder|(?:local-)?command-[a-z]+|bash-(?:input|stdout|stderr)|ide_[a-z_]+"
    "|(?:task|agent)-notification|teammate-message|[a-z-]+-hook|hook_context|session_context"
    "|environment_context|user_instructions|user_shell_command|user_action|turn_aborted|skill"
    "|subagent_notification"
)
# A harness sets its text apart. A tag in the middle of a line is somebody speaking of one.
_OPENING = re.compile(rf"(?:^[ \t]*|(?<=>)[ \t]*)<({_HARNESS_TAGS})(?:\s[^<>]*)?>", re.MULTILINE)


class SessionFormat(NamedTuple):
    name: str
    is_its_own: Callable[[Record], bool]
    """Whether an event could come from nothing else."""
    use_of: Callable[[Record], Use]
    session_of: Callable[[Record], str]
    """The session that an event names. Events that name none belong to the one before."""
    read: Callable[[list[Record], Context], Conversation]


def own_words(text: str) -> str:
    """A turn without what the harness wrote into it."""
    kept, at = [], 0
    while opening := _OPENING.search(text, at):
        kept.append(text[at : opening.start()])
        closing = f"</{opening[1]}>"
        end = text.find(closing, opening.end())
        at = len(text) if end < 0 else end + len(closing)
    return ("".join(kept) + text[at:]).strip()


def stamped(messages: Iterable[Message], id_: str, at: datetime | None) -> list[Message]:
    """One event's messages, without those that are left with nothing in them."""
    return [
        replace(each, id=id_, created_at=at)
        for each in messages
        if each.content.strip() or each.tool_calls or each.metadata or each.role == "tool"
    ]


def about(**named: object) -> Record:
    """A session's metadata, such as its project."""
    return {name: value for name, value in named.items() if as_word(value)}
