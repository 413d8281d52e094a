"""A run as a chat model reads it: numbered lines, with long ones cut to fit."""

import json

from distill.conversation import Conversation, Message
from distill.text.stretch import Voice
from distill.text.voices import read_message

MAX_CHARACTERS = 14_000
MIN_CHARACTERS = 1_500
MAX_INSTRUCTION_CHARACTERS = 8_000
MIN_LINE_CHARACTERS = 120
MAX_LINE_CHARACTERS = 1_200


def transcript_of(conversation: Conversation, max_characters: int = MAX_CHARACTERS) -> list[str]:
    """Each line starts with its message's number, counted from 1."""
    lines = [
        f"{number} {_line(message)}"
        for number, message in enumerate(conversation.messages, 1)
        if message.role != "system" and (message.tool_calls or read_message(message).shown)
    ]
    most = max_characters // MIN_LINE_CHARACTERS
    if len(lines) > most:
        lines = [*lines[: most // 3], "…", *lines[-(most - most // 3) :]]
    limit = MAX_LINE_CHARACTERS
    while limit > MIN_LINE_CHARACTERS and sum(min(len(x), limit) for x in lines) > max_characters:
        limit -= 40
    return [_cut(line, limit) for line in lines]


def instructions_of(conversation: Conversation, max_characters: int = MAX_CHARACTERS) -> str:
    """The agent's system prompt, where the log has it."""
    prompts = (_instructions(m) for m in conversation.messages if m.role == "system")
    return _cut("\n".join(dict.fromkeys(prompts)), min(max_characters, MAX_INSTRUCTION_CHARACTERS))


def _instructions(prompt: Message) -> str:
    """All of it is the harness's, so its notes stay: a policy often stands in <instructions>."""
    stretches = read_message(prompt).stretches
    return "\n".join(
        s.marker + s.text for s in stretches if s.voice not in (Voice.ECHO, Voice.DATA)
    )


def _line(message: Message) -> str:
    text = " ".join(_cut(read_message(message).shown, 4 * MAX_LINE_CHARACTERS).split())
    if message.role == "tool":
        failed = " (error)" if message.metadata.get("is_error") else ""
        return f"result{failed}: {_unquoted(text)}"
    speaker = "user" if message.role == "user" else "agent"
    calls = [_call(call.get("function") or call) for call in message.tool_calls]
    return f"{speaker}: {' '.join(filter(None, [*calls, text]))}"


def _call(function: object) -> str:
    fields = function if isinstance(function, dict) else {}
    arguments = fields.get("arguments") or ""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return f"CALL {fields.get('name')} {_unquoted(_cut(text, 4 * MAX_LINE_CHARACTERS))}"


def _unquoted(text: str) -> str:
    """JSON without its quotes and spaces costs a third less, and reads as well."""
    if not text.startswith(("{", "[")):
        return text
    return text.replace(": ", ":").replace(", ", ",").replace('"', "")


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit * 3 // 4]}…{text[-(limit // 4) :]}"
