"""Why a record is rejected. A reason never holds any of the record's content."""

from typing import NamedTuple

from distill.errors import DistillError

MAX_DEPTH = 100
ADVICE = {
    "bad_json": "it is not valid JSON",
    "unfinished": "it ends halfway, and is read once the file has grown",
    "damaged": "the file is damaged or unfinished from here on; export it again",
    "too_large": "it is larger than `max_record_mb` in [logs]",
    "too_deep": f"it nests more than {MAX_DEPTH} levels deep",
    "bad_row": "its cells do not match the header; look for a stray quote or separator",
    "unknown_format": "it is in no known log format; name unusual fields in [logs.fields]",
    "bad_message": "a message in it is malformed",
    "no_text": "a message in it has no known field of text; name it as `content` in [logs.fields]",
    "unknown_role": "a role in it is missing or unknown; name unusual ones in [logs.roles]",
    "bad_time": "a time in it is not a date; write it as 2026-03-02T09:00:00Z",
    "bad_id": "an id in it is not plain text or a number, or a spreadsheet has rounded it",
    "no_user": "it names no user; pass --user ID, or name the field in [logs.fields]",
    "no_conversation": "its conversation id is blank",
    "no_body": "its text was redacted, not captured or stored elsewhere; export logs with bodies",
}


class Unreadable(Exception):
    """One record cannot be read. Its neighbours still can."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class NotALog(DistillError):
    """A file holds nothing that a reader knows."""


class Reject(NamedTuple):
    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {ADVICE[self.reason]}."
