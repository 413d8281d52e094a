"""Passages: the dialogue in searchable pieces, each with the context that it lacks alone."""

import re
from collections import Counter
from collections.abc import Iterator

from distill.conversation import Conversation, Message
from distill.memory import Memory, Source, memory_id
from distill.snapshot.terms import STOP_WORDS
from distill.steps.step import History, StepResult, Tools, UserStep
from distill.text.english.lexicon import SMALL_TALK
from distill.text.sentences import sentences
from distill.text.tokens import count_tokens

MAX_TOKENS = 160
MAX_CHARACTERS = 1000
QUESTION_CHARACTERS = 160
SUBJECT_WORDS = 3

_SUBJECT_WORD = re.compile(r"\b[^\W\d_]{4,20}\b")
_LABEL = re.compile(r"[A-Z][\w&'.,-]{0,30}(?: [\w&'.,-]{1,30}){0,4}")


def distil(history: History, tools: Tools) -> StepResult:
    result = StepResult()
    for conversation in history.conversations:
        dialogue = conversation.dialogue
        if left_out := len(conversation.messages) - len(dialogue):
            result.dropped["not_dialogue"] += left_out
        subject = _subject(conversation)
        for previous, message in zip([None, *dialogue], dialogue, strict=False):
            result.memories += _passages(conversation, message, previous, subject)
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
    for number, piece in enumerate(_pieces(message.content)):
        anchor = (conversation.id, message.id, number) if number else (conversation.id, message.id)
        yield Memory(
            id=memory_id("passage", conversation.user, *anchor),
            kind="passage",
            user=conversation.user,
            text=piece,
            valid_from=when,
            sources=[Source(conversation.id, message.id, piece)],
            data=data | ({} if number else reply),
        )


def _subject(conversation: Conversation) -> str:
    """What a conversation is about, from it alone, so that later ones never change a passage.

    That is the first label in its metadata that the dialogue bears out, such as a firm's name,
    or else the words that it keeps returning to.
    """
    speakers = {word for each in conversation.dialogue for word in each.speaker.lower().split()}
    counts = Counter(
        word
        for message in conversation.dialogue
        for word in dict.fromkeys(_SUBJECT_WORD.findall(message.content.lower()))
        if word not in STOP_WORDS and word not in SMALL_TALK and word not in speakers
    )
    for _, label in sorted(conversation.metadata.items()):
        named = isinstance(label, str) and _LABEL.fullmatch(label)
        if named and counts.keys() & label.lower().split():
            return str(label)
    return " ".join(word for word, count in counts.most_common(SUBJECT_WORDS) if count > 1)


def _question(message: Message) -> str:
    """The last thing that a message asks, without which "Yes, the blue one" means nothing."""
    asked = [each for each in sentences(message.content[-1000:]) if each.endswith(("?", "？"))]
    return asked[-1] if asked and len(asked[-1]) <= QUESTION_CHARACTERS else ""


def _pieces(content: str) -> Iterator[str]:
    """Exact parts of a message that an encoder can read whole, cut between sentences."""
    if len(content) <= MAX_CHARACTERS and count_tokens(content) <= MAX_TOKENS:
        yield content
        return
    start = end = size = 0
    for span in (span for sentence in sentences(content) for span in _spans(sentence)):
        at, tokens = content.index(span, end), count_tokens(span)
        if size and size + tokens > MAX_TOKENS:
            yield content[start:end]
            size = 0
        start, end, size = start if size else at, at + len(span), size + tokens
    yield content[start:end]


def _spans(sentence: str) -> list[str]:
    """A sentence, or the words of one that is too long for a passage."""
    if count_tokens(sentence) <= MAX_TOKENS:
        return [sentence]
    return re.findall(rf"\S{{1,{MAX_TOKENS}}}", sentence)


STEPS = (UserStep(name="passages", version=3, distil=distil),)
