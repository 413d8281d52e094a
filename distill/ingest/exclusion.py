"""Single messages that are never stored: a help desk's private notes, and what settings name."""

import fnmatch
import re
from collections.abc import Iterable, Mapping, Sequence

from distill.config.logs import ExcludeSettings
from distill.conversation import Message
from distill.records.fields import Record, as_text, as_word, at_path, by_plain_name, plain_name

LEFT_OUT = "distill_left_out"
"""In the metadata of a message that only holds a place, until its neighbours have their ids."""
YES, NO = {"true", "t", "yes", "y", "1", "1.0"}, {"false", "f", "no", "n", "0", "0.0"}
_NOTES = {"note", "internal", "private", "whisper", "worknote", "agentnote"}
_NOTES |= {f"{whose}{what}" for whose in ("internal", "private") for what in ("note", "comment")}
_PRIVATE_IF = {
    **dict.fromkeys(("public", "ispublic", "customervisible", "visibletocustomer"), NO),
    **dict.fromkeys(("private", "isprivate", "internal", "isinternal", "isnote"), YES),
    **dict.fromkeys(("privatenote", "isprivatenote", "internalnote", "isinternalnote"), YES),
    **dict.fromkeys(("type", "kind", "messagetype", "parttype", "commenttype"), _NOTES),
    **dict.fromkeys(("visibility", "role", "sendertype", "authortype", "speaker"), _NOTES),
}


class MessageExclusions:
    def __init__(self, settings: ExcludeSettings) -> None:
        self._private_notes, self._values = settings.private_notes, Values(settings.messages)

    def reason(self, fields: Record, role: str | None) -> str:
        """Why a row or a message with these plain-named fields is left out; "" if it is not."""
        if self._values and self._values.match(fields):
            return "excluded"
        is_staff = role not in ("user", "tool") and not fields.get("toolcalls")
        return "private_note" if self._private_notes and is_staff and _is_private(fields) else ""

    def excludes(self, message: Message) -> bool:
        if not (self._values or message.metadata):
            return False
        own = {"role": message.role, "name": message.name, "content": message.content}
        fields = by_plain_name(message.metadata | own | {"tool_calls": message.tool_calls})
        return LEFT_OUT in message.metadata or bool(self.reason(fields, message.role))

    def kept(self, messages: Sequence[Message]) -> list[Message]:
        return [each for each in messages if not self.excludes(each)]


class Values:
    """Fields, each with the values that a setting lists for it."""

    def __init__(self, listed: Mapping[str, Iterable[object]]) -> None:
        patterns = {path: wildcards(map(as_text, values)) for path, values in listed.items()}
        self._patterns = {path: each for path, each in patterns.items() if each}

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def match(self, fields: Record) -> bool:
        for path, pattern in self._patterns.items() if fields else ():
            found = at_path(fields, path)
            values = found if isinstance(found, list) else [] if found is None else [found]
            if any(pattern.match(as_text(each).strip()) for each in values):
                return True
        return False


def blank(reason: str) -> Message:
    return Message("", "assistant", "", metadata={LEFT_OUT: reason})


def is_note(speaker: object) -> bool:
    """Whether the name of a speaker says that staff wrote this for themselves."""
    return plain_name(as_word(speaker)[:40]) in _NOTES


def wildcards(patterns: Iterable[str]) -> re.Pattern[str] | None:
    """Only * is special: ids may hold brackets and question marks."""
    escaped = (re.sub(r"[\[?]", r"[\g<0>]", each.strip()) for each in patterns)
    either = "|".join(map(fnmatch.translate, escaped))
    return re.compile(either, re.IGNORECASE) if either else None


def _is_private(fields: Record) -> bool:
    return any(
        plain_name(str(fields[name])[:40]) in _PRIVATE_IF[name]
        for name in fields.keys() & _PRIVATE_IF.keys()
    )
