"""The job of saying what one user's attempts at a task teach."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from pydantic import BaseModel

from distill.analysts.jobs import transcript
from distill.analysts.jobs.job import Job
from distill.analysts.jobs.judge_run import Outcome
from distill.conversation import Conversation

Polarity = Literal["do", "avoid"]

CHARACTERS_PER_ATTEMPT = 9_000


class Draft(BaseModel):
    polarity: Polarity
    title: str
    when: str
    advice: str
    tools: list[str]
    attempt: int
    message: int


class Review(BaseModel):
    lessons: list[Draft]


@dataclass(frozen=True)
class ReviewRuns(Job[Review]):
    name = "review_runs"
    reply_type = Review

    attempts: tuple[tuple[Outcome, Conversation], ...]
    max_characters: int = CHARACTERS_PER_ATTEMPT

    def payload(self) -> dict[str, Any]:
        rules = transcript.instructions_of(self.attempts[0][1], self.max_characters)
        attempts = [
            {
                "attempt": number,
                "outcome": outcome,
                "run": transcript.transcript_of(conversation, self.max_characters),
            }
            for number, (outcome, conversation) in enumerate(self.attempts, 1)
        ]
        return ({"instructions": rules} if rules else {}) | {"attempts": attempts}

    def split(self) -> Sequence[Self]:
        """The attempts must be read side by side, so each is cut shorter instead."""
        shorter = replace(self, max_characters=self.max_characters // 2)
        return [shorter] if shorter.max_characters >= transcript.MIN_CHARACTERS else []

    def merge(self, replies: Sequence[Review]) -> Review:
        return replies[0]

    def reply_tokens(self) -> int:
        return 350
