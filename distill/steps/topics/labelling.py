"""Labels for shared topics, made only of what several users said."""

from collections import Counter
from collections.abc import Sequence

from distill.analysts.jobs.label_shared_topic import Label, LabelSharedTopic
from distill.analysts.jobs.summarise import Sentence, Summary
from distill.analysts.local.analyst import answer_locally
from distill.steps.evidence import unsupported_figures, unsupported_names
from distill.steps.summaries.checks import MAX_TITLE_CHARACTERS, Checked
from distill.text.english import privacy


def checked_label(job: LabelSharedTopic, reply: Label | None, dropped: Counter[str]) -> Checked:
    """The reply, or the local analyst's if it is missing or adds a name or a figure."""
    provisional = reply is None
    if reply is None or not _is_supported(reply, [*job.phrases, *job.parts]):
        dropped["summary_failed" if provisional else "unsupported_label"] += 1
        reply = answer_locally(job)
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
