"""The job of reading one conversation for what it tells about people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from distill.conversation import Conversation
from distill.models.job import Job
from distill.steps.personal.claims import Reading, Turn
from distill.steps.personal.local.reader import read_turns

WINDOW_CHARACTERS = 6_000
MAX_MESSAGE_CHARACTERS = 60_000
MAX_JOB_CHARACTERS = 16_000
CONTEXT_TURNS = 2
"""Each part of a long conversation repeats this many turns, for the question before an answer."""
GAP = " …\n… "
BREAKS = ("\n", ". ", "。", " ")


@dataclass(frozen=True)
class ReadCards(Job[Reading]):
    name = "read_cards"
    reply_type = Reading
    local_version = 9

    turns: tuple[Turn, ...]

    def payload(self) -> dict[str, Any]:
        return {"messages": [[turn.number, _speaker(turn), turn.text] for turn in self.turns]}

    def answer_locally(self) -> Reading:
        return read_turns(self.turns)

    def split(self) -> Sequence[Self]:
        middle = len(self.turns) // 2
        if not middle:
            return ()
        overlap = CONTEXT_TURNS if middle > CONTEXT_TURNS else 0
        halves = self.turns[:middle], self.turns[middle - overlap :]
        return [replace(self, turns=half) for half in halves]

    def merge(self, replies: Sequence[Reading]) -> Reading:
        claims = [claim for reply in replies for claim in reply.claims]
        return Reading(occasion=replies[0].occasion, claims=claims)

    def reply_tokens(self) -> int:
        return 60 + sum(len(turn.text) for turn in self.turns) // 3


def reading_jobs(conversation: Conversation) -> list[ReadCards]:
    """One job, or several for a long conversation. None if no user speaks in it."""
    turns = [
        Turn(number, m.role, m.name if m.role != "assistant" else None, window)
        for number, m in enumerate(conversation.messages, 1)
        if m.role != "system" and m.content.strip()
        for window in _windows(_shortened(m.content, read_characters(m.role)))
    ]
    if not any(turn.role == "user" for turn in turns):
        return []
    parts: list[list[Turn]] = [[]]
    size = 0
    for turn in turns:
        if size + len(turn.text) > MAX_JOB_CHARACTERS:
            parts.append([t for t in parts[-1][-CONTEXT_TURNS:] if t.number != turn.number])
            size = 0
        parts[-1].append(turn)
        size += len(turn.text)
    return [ReadCards(conversation.user, tuple(part)) for part in parts]


def _speaker(turn: Turn) -> str:
    return f"{turn.role} {turn.name}" if turn.name else turn.role


def read_characters(role: str) -> int:
    """How much of one message is read. A tool's long result is data, and says little of a user."""
    return WINDOW_CHARACTERS if role == "tool" else MAX_MESSAGE_CHARACTERS


def _shortened(text: str, limit: int) -> str:
    """People speak of themselves before and after what they paste, so the middle goes."""
    if len(text) <= limit:
        return text
    half = limit // 2 - len(GAP)
    return text[:half].rpartition(" ")[0] + GAP + text[-half:].partition(" ")[2]


def _windows(text: str) -> Iterator[str]:
    """Consecutive parts of a message, cut after a line or sentence where there is one."""
    while len(text) > WINDOW_CHARACTERS:
        ends = (text.rfind(mark, WINDOW_CHARACTERS // 2, WINDOW_CHARACTERS) for mark in BREAKS)
        end = next((at + 1 for at in ends if at > 0), WINDOW_CHARACTERS)
        yield text[:end]
        text = text[end:].lstrip()
    if text:
        yield text
