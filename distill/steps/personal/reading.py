"""The job of reading one conversation for what it tells about people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from distill.conversation import Conversation
from distill.models.job import Job
from distill.steps.personal.claims import Reading, Turn
from distill.steps.personal.local.reader import read_turns

MAX_MESSAGE_CHARACTERS = 6_000
MAX_JOB_CHARACTERS = 16_000
CONTEXT_TURNS = 2
"""Each part of a long conversation repeats this many turns, for the question before an answer."""


@dataclass(frozen=True)
class ReadCards(Job[Reading]):
    name = "read_cards"
    reply_type = Reading
    local_version = 8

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
        Turn(number, m.role, m.name if m.role != "assistant" else None, _shortened(m.content))
        for number, m in enumerate(conversation.messages, 1)
        if m.role != "system" and m.content.strip()
    ]
    if not any(turn.role == "user" for turn in turns):
        return []
    parts: list[list[Turn]] = [[]]
    size = 0
    for turn in turns:
        if size + len(turn.text) > MAX_JOB_CHARACTERS:
            parts.append(parts[-1][-CONTEXT_TURNS:])
            size = 0
        parts[-1].append(turn)
        size += len(turn.text)
    return [ReadCards(conversation.user, tuple(part)) for part in parts]


def _speaker(turn: Turn) -> str:
    return f"{turn.role} {turn.name}" if turn.name else turn.role


def _shortened(text: str) -> str:
    """People speak of themselves before and after what they paste, so the middle goes."""
    half = MAX_MESSAGE_CHARACTERS // 2
    if len(text) <= MAX_MESSAGE_CHARACTERS:
        return text
    return text[:half].rpartition(" ")[0] + " …\n… " + text[-half:].partition(" ")[2]
