"""The job of summarising numbered lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic import BaseModel

from distill.analysts.jobs.job import Job
from distill.text.english.concepts import concepts, count_words
from distill.text.english.coverage import Candidate, best_covering
from distill.text.english.salience import salience

_DAY = re.compile(r" (?:said|asked) on (\d{4}-\d\d-\d\d): “")
_QUOTATION = re.compile(r" (?:said|asked)(?: on [\d-]{10})?: “[^”]*”$")


def day_said(sentence: str) -> str:
    """The day in a sentence of the local analyst's, or nothing."""
    found = _DAY.search(sentence)
    return found[1] if found else ""


@dataclass(frozen=True, slots=True)
class Line:
    """One piece of the text to summarise."""

    number: int
    """What a summary cites it by. Lines from one source share a number."""
    text: str
    speaker: str = ""
    """Empty if the text is a sentence of another summary, and so stands by itself."""
    heading: str = ""
    """The day on which it was said, or the title of the summary that it is from."""
    asked: str = ""
    """The question that it answers."""


class Sentence(BaseModel):
    text: str
    cites: list[int]


class Summary(BaseModel):
    title: str
    sentences: list[Sentence]

    @property
    def body(self) -> str:
        """The sentences as one text. Quotations in a row share their day and their "Ana said"."""
        parts, before, last_day = [], None, ""
        for sentence in self.sentences:
            frame, mark, quote = sentence.text.rpartition(": “")
            day = day_said(sentence.text)
            if mark and frame == before:
                parts.append(f"“{quote}")
            else:
                parts.append(sentence.text.replace(f" on {day}: “", ": “", day == last_day))
            before, last_day = frame if mark else None, day
        return " ".join(parts)

    @property
    def marks(self) -> dict[str, bool]:
        """For a memory's `data`: whether it only quotes, as the local analyst's summaries do."""
        only_quotes = all(_QUOTATION.search(each.text) for each in self.sentences)
        return {"extract": True} if self.sentences and only_quotes else {}

    @property
    def cites(self) -> list[int]:
        return sorted({number for sentence in self.sentences for number in sentence.cites})


@dataclass(frozen=True)
class Summarise(Job[Summary]):
    """Each kind of summary is a subclass, with its own name and so its own prompt."""

    reply_type = Summary

    lines: tuple[Line, ...]
    max_words: int
    draft_title: str = ""
    """Made of phrases from all of a topic's members, of which the lines are only a part."""

    def payload(self) -> dict[str, Any]:
        shown, before = [], Line(0, "")
        for line in self.lines:
            if line.heading != before.heading:
                shown.append(f"# {line.heading}")
            asked = f" (asked: {line.asked})" if line.asked not in before.text else ""
            speaker = f" {line.speaker}" if line.speaker else ""
            shown.append(f"{line.number}{speaker}{asked}: {line.text}")
            before = line
        draft = {"draft_title": self.draft_title} if self.draft_title else {}
        return {"max_words": self.max_words, "lines": shown} | draft

    def split(self) -> Sequence[Self]:
        half = len(self.lines) // 2
        halves = (self.lines[:half], self.lines[half:]) if half else ()
        return [replace(self, lines=lines) for lines in halves]

    def merge(self, replies: Sequence[Summary]) -> Summary:
        """Keep those sentences of the parts' summaries that cover the most."""
        written = [sentence for reply in replies for sentence in reply.sentences]
        candidates = [
            Candidate(
                n, count_words(each.text), concepts(each.text), salience(each.text, False, ())
            )
            for n, each in enumerate(written)
        ]
        kept = sorted(each.source for each in best_covering(candidates, self.max_words, fill=True))
        return Summary(title=replies[0].title, sentences=[written[number] for number in kept])

    def reply_tokens(self) -> int:
        return 2 * self.max_words + 20


@dataclass(frozen=True)
class SummariseConversation(Summarise):
    name = "summarise_conversation"


@dataclass(frozen=True)
class SummariseTopic(Summarise):
    name = "summarise_topic"


@dataclass(frozen=True)
class SummariseCommunity(Summarise):
    name = "summarise_community"
