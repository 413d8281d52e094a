"""What each conversation is about, without its people: the leaves of the shared tree."""

import heapq
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from itertools import starmap
from sys import intern

from distill.conversation import Conversation
from distill.hashing import fingerprint
from distill.steps.step import Corpus, History, Record, StepResult, Tools
from distill.steps.strategies.reading.outcomes import recorded_verdict
from distill.steps.topics.tree import Leaf
from distill.steps.topics.wording import could_be_name
from distill.text.english import concepts, privacy
from distill.text.english.outcomes import read_grade
from distill.text.english.salience import is_fragment
from distill.text.figures import numerals
from distill.text.names import personal_names
from distill.text.sentences import unwrapped
from distill.text.tokens import count_tokens
from distill.text.voices import read_message
from distill.times import EARLIEST, from_iso, to_iso

MAX_GISTS = 1_000_000
"""The shared tree holds no more conversations, which bounds its memory at about 1.2 GB."""
GIST_TOKENS = 50
READ_CHARACTERS = 4000
REPLY_CHARACTERS = 600
"""How much of each reply is read. A long one goes on to advice that no two users are given."""
REPLY_SENTENCES = 12
MAX_OUTCOME_CHARACTERS = 40


@dataclass(frozen=True, slots=True)
class Gist:
    leaf: Leaf
    conversation: str
    at: datetime | None
    outcome: str
    replies: list[str]


def distil(history: History, tools: Tools) -> StepResult:
    result = StepResult()
    for conversation in history.conversations:
        names = personal_names(conversation)
        if not (text := gist(conversation, names)):
            result.dropped["user_said_nothing"] += 1
            continue
        result.records.append(
            {
                "conversation": conversation.id,
                "text": text,
                "at": to_iso(conversation.started_at),
                "outcome": _outcome(conversation, names, tools),
                "replies": _replies(conversation, names),
            }
        )
    # For the ledger, so that workers encode them and not the one process that grows the tree.
    tools.embed([each["text"] for each in result.records], history.user)
    return result


def leaf_key(user: str, gist: Record) -> str:
    """By which the tree, and the operator's tables, know a conversation."""
    return fingerprint(user, gist["conversation"], gist["text"])[:16]


def gists_of(corpus: Corpus) -> dict[str, Gist]:
    """The latest MAX_GISTS by key, oldest first. A reply that many were given is held once."""
    latest = heapq.nlargest(MAX_GISTS, starmap(_stored, corpus.records("gists")), key=_time)
    return {gist.leaf.key: gist for gist in sorted(latest, key=_time)}


def _stored(user: str, record: Record) -> Gist:
    leaf = Leaf(leaf_key(user, record), record["text"], user)
    # A user whom a backfill or a failure left out may still have an earlier version's record.
    outcome, replies = record.get("outcome", ""), [*map(intern, record.get("replies", ()))]
    return Gist(leaf, record["conversation"], from_iso(record["at"]), outcome, replies)


def _time(gist: Gist) -> datetime:
    return gist.at or EARLIEST


def gist(conversation: Conversation, names: Collection[str]) -> str:
    """The first things of substance that the user said, less names and identifiers.

    People open with what they came for. The assistant's words are left out, because they are much
    the same in every conversation, and because only what users said may label a shared topic.
    """
    spoken = [message for message in conversation.dialogue if message.role == "user"]
    said = "\n".join(read_message(message).own[:READ_CHARACTERS] for message in spoken)[
        :READ_CHARACTERS
    ]
    said = privacy.scrub(said, names)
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


def _outcome(conversation: Conversation, names: Collection[str], tools: Tools) -> str:
    """The log's own word for it, such as "refunded", or else what its grade or feedback says."""
    word = " ".join((conversation.outcome or "").split())
    is_label = 0 < len(word) <= MAX_OUTCOME_CHARACTERS and not read_grade(word)
    if is_label and not any(map(could_be_name, concepts.WORD.findall(word))):
        return privacy.scrub(word, names).casefold()
    verdict = recorded_verdict(conversation, tools.settings.strategies)
    return verdict.outcome if verdict else ""


def _replies(conversation: Conversation, names: Collection[str]) -> list[str]:
    """The assistant's first and last sentences of substance, less names and identifiers."""
    found: list[str] = []
    for message in conversation.dialogue:
        if message.role == "assistant":
            own = read_message(message).own
            parts = concepts.substance(privacy.scrub(unwrapped(own[:REPLY_CHARACTERS]), names))
            whole = parts[:-1] if len(own) > REPLY_CHARACTERS else parts
            found += map(concepts.without_opener, whole)
    half = REPLY_SENTENCES // 2
    return list(dict.fromkeys(found[:half] + found[-half:]))


def _is_particular(sentence: str) -> bool:
    return len(numerals(sentence)) + sentence.count(privacy.GAP) > 1 or is_fragment(sentence)
