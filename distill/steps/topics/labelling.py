"""Labels for shared topics, made only of what several users said."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from distill.models.job import Job
from distill.steps.evidence import unsupported_figures
from distill.steps.summaries.checks import MAX_TITLE_CHARACTERS, Checked, unsupported_names
from distill.steps.summaries.lines import Sentence, Summary
from distill.text import privacy
from distill.text.english.phrases import Phrase, listed, unlike

LISTED_PHRASES = 6
TITLE_PHRASES = 2


class Label(BaseModel):
    title: str
    summary: str


@dataclass(frozen=True)
class LabelSharedTopic(Job[Label]):
    """It holds no user's own text, and so has no owner."""

    name = "label_shared_topic"
    reply_type = Label
    local_version = 2

    phrases: tuple[str, ...]
    parts: tuple[str, ...]
    """The titles of its sub-topics, the largest first."""

    def payload(self) -> dict[str, Any]:
        return {"phrases": self.phrases} | ({"parts": self.parts} if self.parts else {})

    def answer_locally(self) -> Label:
        if not self.phrases:
            summary = "Users talk about matters that have no wording in common."
            return Label(title="Miscellaneous", summary=summary)
        leading = unlike((Phrase(text, 1) for text in self.phrases[:4]), TITLE_PHRASES)
        title = ", ".join(phrase.text for phrase in leading)
        if len(self.phrases[0].split()) > 2:  # it says enough by itself
            title = self.phrases[0]
        subjects = listed([f"“{text}”" for text in self.phrases[:LISTED_PHRASES]])
        summary = f"Users talk about {subjects}."
        if self.parts:
            summary += f" Its main parts are: {'; '.join(self.parts)}."
        return Label(title=title[0].upper() + title[1:], summary=summary)

    def reply_tokens(self) -> int:
        return 70


def checked_label(job: LabelSharedTopic, reply: Label | None, dropped: Counter[str]) -> Checked:
    """The reply, or the local analyst's if it is missing or adds a name or a figure."""
    provisional = reply is None
    if reply is None or not _is_supported(reply, [*job.phrases, *job.parts]):
        dropped["summary_failed" if provisional else "unsupported_label"] += 1
        reply = job.answer_locally()
    title, text = " ".join(reply.title.split()).rstrip("."), " ".join(reply.summary.split())
    return Checked(Summary(title=title, sentences=[Sentence(text=text, cites=[])]), provisional)


def _is_supported(label: Label, evidence: Sequence[str]) -> bool:
    text = f"{label.title}\n{label.summary}"
    if not label.title.strip() or len(label.title) > MAX_TITLE_CHARACTERS:
        return False
    return not (
        privacy.identifiers(text)
        or unsupported_figures(text, evidence)
        or unsupported_names(text, evidence)
    )
