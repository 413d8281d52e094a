"""The job of reading one conversation for one study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from distill.models.job import Job
from distill.steps.studies.reading.choices import read_amount, read_choice
from distill.steps.studies.reading.excerpt import excerpt, in_sentences
from distill.steps.studies.reading.phrases import read_phrase
from distill.steps.studies.reading.questions import Answer, Line, Question, Reading
from distill.steps.studies.reading.relevance import is_case
from distill.steps.studies.reading.verdicts import read_outcome


@dataclass(frozen=True)
class ReadCase(Job[Reading]):
    name = "read_case"
    reply_type = Reading
    local_version = 6

    about: str | None
    questions: tuple[Question, ...]
    lines: tuple[Line, ...]

    def payload(self) -> dict[str, Any]:
        return {
            "about": self.about,
            "questions": [each.payload() for each in self.questions],
            "messages": [f"{line.number} {line.role}: {line.text}" for line in self.lines],
        }

    def answer_locally(self) -> Reading:
        if self.about and not is_case(self.about, self.lines):
            return Reading(is_case=False, answers=[])
        answers = map(self._answer, self.questions)
        return Reading(is_case=True, answers=[each for each in answers if each])

    def split(self) -> Sequence[Self]:
        """Both halves keep the opening, which says what the conversation is about."""
        first, *rest = self.lines
        halves = (rest[: len(rest) // 2], rest[len(rest) // 2 :]) if len(rest) > 1 else ()
        return [replace(self, lines=(first, *half)) for half in halves]

    def merge(self, replies: Sequence[Reading]) -> Reading:
        answers = sorted((a for each in replies for a in each.answers), key=lambda a: a.message)
        latest = {answer.name: answer for answer in answers}
        return Reading(is_case=any(r.is_case for r in replies), answers=list(latest.values()))

    def reply_tokens(self) -> int:
        return 20 + 45 * len(self.questions)

    def _answer(self, question: Question) -> Answer | None:
        about = (self.about or "A user makes a request").rstrip(".")
        if question.is_outcome:
            return read_outcome(question, in_sentences(self.lines), about)
        lines = excerpt(self.lines, f"{question.text} {', '.join(question.values)}".strip())
        if question.is_number:
            return read_amount(question, lines)
        if question.values:
            return read_choice(question, lines)
        return read_phrase(question, lines, about)
