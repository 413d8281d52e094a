"""The names in a text: of people, places, organisations and things."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from distill.conversation import Conversation, Message
from distill.text.english import lexicon, privacy
from distill.text.english.name_phrases import name_spans
from distill.text.english.words import is_content, stem, words
from distill.text.sentences import sentence_spans
from distill.text.stretch import Span, Voice
from distill.text.voices import read_message


class Name(NamedTuple):
    text: str
    span: Span


def find_names(text: str, known: Collection[str] = ()) -> list[Name]:
    """`known` words are names even where they open a sentence."""
    return [
        Name(text[at + start : at + end], Span(at + start, at + end))
        for at, until in sentence_spans(text)
        for start, end in name_spans(text[at:until], known)
    ]


@lru_cache(maxsize=4096)
def name_stems(text: str) -> frozenset[str]:
    """Of the names that a clause brings in. Its first word is only whom it is about."""
    said = (word for name in find_names(text) for word in words(name.text)[not name.span.start :])
    return frozenset(stem(word) for word in said if is_content(word))


def personal_names(conversation: Conversation) -> set[str]:
    """The words that name people in a conversation, in any voice, to keep out of shared memory.

    It finds speakers, and people who are introduced, addressed, titled, related to a speaker or
    named in a record. It calls no model, and so misses a name that is dropped with no such cue.
    """
    names = privacy.names_in_records(repr(conversation.metadata))
    before = None
    for message in conversation.messages:
        if message.is_dialogue:
            names += privacy.names_of_speaker(message) + privacy.names_in_speech(_worded(message))
            if before and before.speaker != message.speaker:
                names += privacy.names_in_answer(_worded(before), read_message(message).own)
            before = message
        else:
            names += privacy.names_in_records(message.content)
        if message.tool_calls:
            names += privacy.names_in_records(repr(message.tool_calls))
    return {name for name in names if len(name) > 1 and lexicon.plain(name) not in privacy.ROLES}


def _worded(message: Message) -> str:
    stretches = read_message(message).stretches
    return "\n".join(each.text for each in stretches if each.voice != Voice.DATA)
