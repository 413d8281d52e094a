"""The job of summarising numbered lines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from distill.models.job import Job
from distill.steps.summaries.extraction import extract
from distill.steps.summaries.lines import Line, Summary


@dataclass(frozen=True)
class Summarise(Job[Summary]):
    """Each kind of summary is a subclass, with its own name and so its own prompt."""

    reply_type = Summary
    local_version = 5

    lines: tuple[Line, ...]
    max_words: int

    def payload(self) -> dict[str, Any]:
        shown, before = [], Line(0, "")
        for line in self.lines:
            if line.heading != before.heading:
                shown.append(f"# {line.heading}")
            asked = f" (asked: {line.asked})" if line.asked not in before.text else ""
            speaker = f" {line.speaker}" if line.speaker else ""
            shown.append(f"{line.number}{speaker}{asked}: {line.text}")
            before = line
        return {"max_words": self.max_words, "lines": shown}

    def answer_locally(self) -> Summary:
        return extract(self.lines, self.max_words)

    def split(self) -> Sequence[Self]:
        half = len(self.lines) // 2
        halves = (self.lines[:half], self.lines[half:]) if half else ()
        return [replace(self, lines=lines) for lines in halves]

    def merge(self, replies: Sequence[Summary]) -> Summary:
        """Keep those sentences of the parts' summaries that cover the most."""
        written = [sentence for reply in replies for sentence in reply.sentences]
        lines = [Line(number, sentence.text) for number, sentence in enumerate(written)]
        kept = extract(lines, self.max_words).cites
        return Summary(title=replies[0].title, sentences=[written[number] for number in kept])

    def reply_tokens(self) -> int:
        return 2 * self.max_words + 20
