"""A shared topic's label, put together from its commonest phrases."""

from distill.analysts.jobs.label_shared_topic import Label, LabelSharedTopic
from distill.text.english.phrases import listed

LISTED_PHRASES = 6


def answer(job: LabelSharedTopic) -> Label:
    if not job.phrases:
        summary = "Users talk about matters that have no wording in common."
        return Label(title="Miscellaneous", summary=summary)
    subjects = listed([f"“{text}”" for text in job.phrases[:LISTED_PHRASES]])
    summary = f"Users talk about {subjects}."
    if job.parts:
        summary += f" Its main parts are: {'; '.join(job.parts)}."
    first = job.phrases[0]
    return Label(title=job.draft_title or first[0].upper() + first[1:], summary=summary)
