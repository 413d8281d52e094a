"""A shared topic's label, put together from its commonest phrases."""

from distill.analysts.jobs.label_shared_topic import Label, LabelSharedTopic
from distill.text.english.phrases import Phrase, listed, unlike

LISTED_PHRASES = 6
TITLE_PHRASES = 2


def answer(job: LabelSharedTopic) -> Label:
    if not job.phrases:
        summary = "Users talk about matters that have no wording in common."
        return Label(title="Miscellaneous", summary=summary)
    leading = unlike((Phrase(text, 1) for text in job.phrases[:4]), TITLE_PHRASES)
    title = ", ".join(phrase.text for phrase in leading)
    if len(job.phrases[0].split()) > 2:  # it says enough by itself
        title = job.phrases[0]
    subjects = listed([f"“{text}”" for text in job.phrases[:LISTED_PHRASES]])
    summary = f"Users talk about {subjects}."
    if job.parts:
        summary += f" Its main parts are: {'; '.join(job.parts)}."
    return Label(title=title[0].upper() + title[1:], summary=summary)
