"""One summary for each conversation."""

from collections.abc import Iterator
from typing import Any

from distill.analysts.jobs.summarise import Line, SummariseConversation, Summary
from distill.conversation import Conversation
from distill.memory import Memory, Source, memory_id
from distill.steps.step import History, StepResult, Tools
from distill.steps.summaries.checks import summarise
from distill.text.english.concepts import count_words, joined, tidy_sentences
from distill.text.sentences import unwrapped
from distill.text.voices import read_message

LINE_WORDS = 200
MIN_SUMMARY_WORDS = 70
FREE_WORDS = 100
"""A conversation this short costs no call: the extract keeps half of it anyway."""
QUESTION_CHARACTERS = 120
OUTCOME_CHARACTERS = 80


def distil(history: History, tools: Tools) -> StepResult:
    result = StepResult()
    longest = tools.settings.topics.summary_words * 3 // 2
    conversations, jobs, free = [], [], []
    for conversation in history.conversations:
        if not (lines := tuple(_lines(conversation))):
            result.dropped["no_dialogue"] += 1
            continue
        words = sum(count_words(line.text) for line in lines)
        max_words = min(longest, max(MIN_SUMMARY_WORDS, words // 6))
        conversations.append(conversation)
        jobs.append(SummariseConversation(history.user, lines, max_words))
        free.append(words <= FREE_WORDS)
    summaries = summarise(jobs, tools.analyst, result.dropped, free)
    for conversation, checked in zip(conversations, summaries, strict=True):
        result.memories.append(_memory(conversation, checked.summary))
    return result


def _lines(conversation: Conversation) -> Iterator[Line]:
    """A long message makes several lines, so that a job can always be split."""
    question, asker = "", ""
    for number, message in enumerate(conversation.dialogue, start=1):
        asked = question if message.speaker != asker else ""
        parts = tidy_sentences(unwrapped(read_message(message).own))
        piece: list[str] = []
        size = 0
        for position, part in enumerate(parts, start=1):
            piece.append(part)
            size += count_words(part)
            if size >= LINE_WORDS or position == len(parts):
                yield Line(number, joined(piece), message.speaker, asked=asked)
                piece, size, asked = [], 0, ""
        last = parts[-1] if parts else ""
        is_question = last.endswith(("?", "？")) and len(last) <= QUESTION_CHARACTERS
        question, asker = last if is_question else "", message.speaker


def _memory(conversation: Conversation, summary: Summary) -> Memory:
    dialogue, started = conversation.dialogue, conversation.started_at
    day = f" ({started.date()})" if started else ""
    data: dict[str, Any] = {"title": summary.title, "messages": len(dialogue)}
    recorded = ""
    if conversation.outcome:
        recorded = f" Recorded outcome: {conversation.outcome[:OUTCOME_CHARACTERS]}."
        data["outcome"] = conversation.outcome
    return Memory(
        id=memory_id("conversation", conversation.user, conversation.id),
        kind="conversation",
        user=conversation.user,
        text=f"{summary.title}{day}. {summary.body}{recorded}",
        valid_from=started,
        sources=[Source(conversation.id, dialogue[number - 1].id) for number in summary.cites],
        data=data | summary.marks,
    )
