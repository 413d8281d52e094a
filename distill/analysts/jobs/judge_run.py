"""Judging a run whose log does not say how it ended."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from distill.analysts.jobs import transcript
from distill.analysts.jobs.job import Job
from distill.conversation import Conversation

Outcome = Literal["success", "failure", "unknown"]
SURE = 70
"""How far a judge must lean, out of 100, for its word to count."""


class Judgement(BaseModel):
    reason: str
    chance: int = Field(ge=0, le=100)
    """The chance of success, from 0 to 100."""

    @property
    def outcome(self) -> Outcome:
        if self.chance >= SURE:
            return "success"
        return "failure" if self.chance <= 100 - SURE else "unknown"


@dataclass(frozen=True)
class JudgeRun(Job[Judgement]):
    name = "judge_run"
    reply_type = Judgement

    conversation: Conversation
    max_characters: int = transcript.MAX_CHARACTERS

    def payload(self) -> dict[str, Any]:
        instructions = transcript.instructions_of(self.conversation, self.max_characters)
        lines = transcript.transcript_of(self.conversation, self.max_characters)
        return ({"instructions": instructions} if instructions else {}) | {"run": lines}

    def split(self) -> Sequence[Self]:
        """Half a run has no outcome, so the whole is cut shorter instead."""
        shorter = replace(self, max_characters=self.max_characters // 2)
        return [shorter] if shorter.max_characters >= transcript.MIN_CHARACTERS else []

    def merge(self, replies: Sequence[Judgement]) -> Judgement:
        return replies[0]

    def reply_tokens(self) -> int:
        return 100
