"""What each conversation is about, without its people: the leaves of the shared tree."""

from distill.conversation import Conversation
from distill.steps.step import History, StepResult, Tools
from distill.text.english import concepts, privacy
from distill.text.english.salience import is_fragment
from distill.text.figures import numerals
from distill.text.names import personal_names
from distill.text.tokens import count_tokens
from distill.text.voices import read_message
from distill.times import to_iso

GIST_TOKENS = 50
READ_CHARACTERS = 4000


def distil(history: History, tools: Tools) -> StepResult:
    result = StepResult()
    for conversation in history.conversations:
        if text := gist(conversation):
            at = to_iso(conversation.started_at)
            result.records.append({"conversation": conversation.id, "text": text, "at": at})
        else:
            result.dropped["user_said_nothing"] += 1
    return result


def gist(conversation: Conversation) -> str:
    """The first things of substance that the user said, less names and identifiers.

    People open with what they came for. The assistant's words are left out, because they are much
    the same in every conversation, and because only what users said may label a shared topic.
    """
    spoken = [message for message in conversation.dialogue if message.role == "user"]
    said = "\n".join(read_message(message).own[:READ_CHARACTERS] for message in spoken)[
        :READ_CHARACTERS
    ]
    said = privacy.scrub(said, personal_names(conversation))
    parts = concepts.tidy_sentences(said)
    if len(spoken) > 1:
        parts = [part for part in parts if concepts.has_substance(part) and part[0] != "["] or parts
        # What follows the opening is often a name, an address or a date that was asked for.
        parts[1:] = [part for part in parts[1:] if not _is_particular(part)]
    kept, size = [], 0
    for part in parts:
        if size < GIST_TOKENS:
            kept.append(part)
            size += count_tokens(part)
    return concepts.joined(kept)


def _is_particular(sentence: str) -> bool:
    return len(numerals(sentence)) + sentence.count(privacy.GAP) > 1 or is_fragment(sentence)
