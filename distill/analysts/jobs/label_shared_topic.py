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
    draft_title: str = ""
    """Made of phrases that enough users used, and that cover most of its conversations."""

    def payload(self) -> dict[str, Any]:
        optional = {"parts": self.parts, "draft_title": self.draft_title}
        return {"phrases": self.phrases} | {key: value for key, value in optional.items() if value}

    def reply_tokens(self) -> int:
        return 70
