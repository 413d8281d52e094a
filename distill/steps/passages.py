"""Passages: the dialogue in searchable pieces, each with the context that it lacks alone."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from distill.conversation import Conversation, Message
from distill.memory import Memory, Source, memory_id
from distill.steps.step import History, StepResult, Tools, UserStep
from distill.text.english.stance import ADVICE_PIECES, is_advice
from distill.text.english.subject import subject_of
from distill.text.sentences import sentences
from distill.text.stretch import Voice
from distill.text.tokens import cut_to_fit
from distill.text.voices import SHOWN, Joined, read_message

MAX_TOKENS = 160
QUESTION_CHARACTERS = 160
OPENING_TOKENS = 60
LEFT_OUT = {Voice.NOTE: "harness_note", Voice.ECHO: "echoed_context", Voice.DATA: "encoded_data"}


class Piece(NamedTuple):
    voice: Voice
    text: str
    quote: str


def distil(history: History, tools: Tools) -> StepResult:
    result = StepResult()
    for conversation in history.conversations:
        dialogue = conversation.dialogue
        if left_out := len(conversation.messages) - len(dialogue):
            result.dropped["not_dialogue"] += left_out
        subject = _subject(conversation)
        for previous, message in zip([None, *dialogue], dialogue, strict=False):
            result.memories += _passages(conversation, message, previous, subject)
            voices = {each.voice for each in read_message(message).stretches}
            result.dropped.update(why for voice, why in LEFT_OUT.items() if voice in voices)
    return result


def _passages(
    conversation: Conversation, message: Message, previous: Message | None, subject: str
) -> Iterator[Memory]:
    when = conversation.time_of(message)
    question = _question(previous) if previous and previous.speaker != message.speaker else ""
    setting = [message.speaker, f"{when.date()}" if when else "", subject and f"about {subject}"]
    prefix = ", ".join(filter(None, setting))
    data = {"prefix": prefix, "speaker": message.speaker, "role": message.role, "about": subject}
    reply = {"prefix": f"{prefix}, asked: {question}", "question": question} if question else {}
    pieces = list(_pieces(message))
    if gives_advice(message):
        data["opening"] = _opening(pieces[0].text)
    for number, piece in enumerate(pieces):
        anchor = (conversation.id, message.id, number) if number else (conversation.id, message.id)
        voice = {} if piece.voice == Voice.OWN else {"voice": piece.voice.value}
        yield Memory(
            id=memory_id("passage", conversation.user, *anchor),
            kind="passage",
            user=conversation.user,
            text=piece.text,
            valid_from=when,
            sources=[Source(conversation.id, message.id, piece.quote)],
            data=data | ({} if number else reply) | voice,
        )


def _subject(conversation: Conversation) -> str:
    """From the conversation alone, so that later ones never change a passage."""
    return subject_of(
        (read_message(each).own for each in conversation.dialogue),
        {each.speaker for each in conversation.dialogue},
        (label for _, label in sorted(conversation.metadata.items())),
    )


def _question(message: Message) -> str:
    """The last thing that a message asks, without which "Yes, the blue one" means nothing."""
    ending = read_message(message).own[-1000:]
    asked = [each for each in sentences(ending) if each.endswith(("?", "？"))]
    return asked[-1] if asked and len(asked[-1]) <= QUESTION_CHARACTERS else ""


def gives_advice(message: Message) -> bool:
    pieces = islice(_pieces(message), ADVICE_PIECES)
    return message.role == "assistant" and is_advice([each.text for each in pieces])


def _opening(first: str) -> str:
    """How advice begins, which stands for all of it where models read.

    Such replies are most of a chat's text. Their pieces are still found by their own words.
    """
    return first[slice(*next(cut_to_fit(first, OPENING_TOKENS, MAX_TOKENS // 2)))]


def _pieces(message: Message) -> Iterator[Piece]:
    """Parts that an encoder can read whole, each in one voice."""
    for voice, stretches in groupby(read_message(message).stretches, key=lambda each: each.voice):
        if voice in SHOWN:
            joined = Joined(message.content, list(stretches), numbered=True)
            for span in cut_to_fit(joined.text, MAX_TOKENS):
                quote = message.content[slice(*joined.in_source(span))]
                yield Piece(voice, joined.text[span.start : span.end], quote)


STEPS = (UserStep(name="passages", version=6, distil=distil),)
