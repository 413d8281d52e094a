"""Cutting a conversation into the jobs that read it for cards."""

from collections.abc import Iterator

from distill.analysts.jobs.read_cards import CONTEXT_TURNS, ReadCards, Turn
from distill.config.card_schema import CardSchema
from distill.conversation import Conversation
from distill.text.voices import read_message

WINDOW_CHARACTERS = 6_000
MAX_MESSAGE_CHARACTERS = 60_000
MAX_JOB_CHARACTERS = 16_000
GAP = " …\n… "
BREAKS = ("\n", ". ", "。", " ")


def reading_jobs(conversation: Conversation, schema: CardSchema | None = None) -> list[ReadCards]:
    """One job, or several for a long conversation. None if no user speaks in it."""
    turns = [
        Turn(number, m.role, m.name if m.role != "assistant" else None, window)
        for number, m in enumerate(conversation.messages, 1)
        if m.role != "system" and read_message(m).own
        for window in _windows(_shortened(read_message(m).outline, read_characters(m.role)))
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
    schema = schema or CardSchema()
    wanted = tuple(each.description for each in schema.fields.values())
    return [ReadCards(conversation.user, tuple(part), schema.guidance, wanted) for part in parts]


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
