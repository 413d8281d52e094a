"""A summary keeps names, numbers and dates, and adds none."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from distill.analysts.analyst import Analyst
from distill.analysts.jobs.summarise import Line, Sentence, Summarise, Summary
from distill.analysts.local.analyst import answer_locally
from distill.config.topics import TopicSettings
from distill.steps.evidence import unsupported_figures, unsupported_names
from distill.steps.step import History
from distill.text.tokens import count_tokens
from distill.text.voices import read_message

MAX_TITLE_CHARACTERS = 120


class Checked(NamedTuple):
    summary: Summary
    provisional: bool = False
    """The analyst failed, so this was extracted in its place. The next run asks again."""


def summarise(
    jobs: Sequence[Summarise], analyst: Analyst, dropped: Counter[str], free: Sequence[bool]
) -> list[Checked]:
    """A checked summary for each job. Those that are `free` are extracted, and cost no call."""
    replies = iter(
        analyst.ask([job for job, is_free in zip(jobs, free, strict=True) if not is_free])
    )
    return [
        Checked(answer_locally(job)) if is_free else _checked(job, next(replies), dropped)
        for job, is_free in zip(jobs, free, strict=True)
    ]


def is_tiny(history: History, settings: TopicSettings) -> bool:
    """Whether there is so little to know of a user that a tree or a graph is worth no call."""
    left = settings.tiny_tokens
    for conversation in history.conversations:
        for message in conversation.dialogue:
            left -= count_tokens(read_message(message).own)
            if left < 0:
                return False
    return True


def _checked(job: Summarise, reply: Summary | None, dropped: Counter[str]) -> Checked:
    if reply is None:
        dropped["summary_failed"] += 1
        return Checked(answer_locally(job), provisional=True)
    evidence = _evidence(job.lines)
    kept = []
    for sentence in reply.sentences:
        cites = [number for number in dict.fromkeys(sentence.cites) if number in evidence]
        if reason := _fault(sentence.text, cites, evidence):
            dropped[reason] += 1
        else:
            kept.append(Sentence(text=" ".join(sentence.text.split()), cites=cites))
    if not kept:
        return Checked(answer_locally(job))
    title = " ".join(reply.title.split()).rstrip(".")
    if len(title) > MAX_TITLE_CHARACTERS or _fault(title, list(evidence), evidence):
        dropped["unsupported_title"] += 1
        title = answer_locally(job).title
    return Checked(Summary(title=title, sentences=kept))


def _evidence(lines: Sequence[Line]) -> dict[int, str]:
    parts: dict[int, list[str]] = {}
    for line in lines:
        parts.setdefault(line.number, []).extend(
            (line.heading, line.speaker, line.asked, line.text)
        )
    return {number: "\n".join(texts) for number, texts in parts.items()}


def _fault(text: str, cites: Sequence[int], evidence: dict[int, str]) -> str | None:
    """A figure must be in a cited line. A name may be in any: people say "she" after the first."""
    if not text.strip() or not cites:
        return "uncited_sentence"
    cited = [evidence[number] for number in cites]
    if unsupported_figures(text, cited):
        return "unsupported_figure"
    if (names := unsupported_names(text, cited)) and unsupported_names(
        "of " + " ".join(names), evidence.values()
    ):
        return "unsupported_name"
    return None
