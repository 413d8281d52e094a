"""The job of labelling a shared topic from the phrases that its users have in common."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from distill.analysts.jobs.job import Job


class Label(BaseModel):
    title: str
    summary: str


@dataclass(frozen=True)
class LabelSharedTopic(Job[Label]):
    """It holds no user's own text, and so has no owner."""

    name = "label_shared_topic"
    reply_type = Label

    phrases: tuple[str, ...]
    parts: tuple[str, ...]
    """The titles of its sub-topics, the largest first."""

    def payload(self) -> dict[str, Any]:
        return {"phrases": self.phrases} | ({"parts": self.parts} if self.parts else {})

    def reply_tokens(self) -> int:
        return 70
