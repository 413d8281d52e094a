"""Whether a conversation is a case, and then each question by its kind."""

from collections.abc import Sequence

from distill.analysts.jobs.read_case import Answer, Line, Question, ReadCase, Reading
from distill.analysts.local.read_case.choices import read_choice
from distill.analysts.local.read_case.excerpt import in_sentences
from distill.analysts.local.read_case.foreign import guess
from distill.analysts.local.read_case.relevance import is_case
from distill.analysts.local.read_case.spans import read_span
from distill.analysts.local.read_case.verdicts import read_outcome
from distill.text.english.language import is_foreign


def answer(job: ReadCase) -> Reading:
    lines = in_sentences(job.lines)
    asked = " ".join([job.about or "", *(each.text for each in job.questions)])
    if is_foreign(asked) or is_foreign(" ".join(e.text for e in lines if e.role != "tool")):
        return guess(job, lines)
    if job.about and not is_case(job, lines):
        return Reading(is_case=False, answers=[])
    about = (job.about or "A user makes a request").rstrip(".")
    answers = (_read(question, lines, about) for question in job.questions)
    return Reading(is_case=True, answers=[each for each in answers if each])


def _read(question: Question, lines: Sequence[Line], about: str) -> Answer | None:
    if question.is_outcome:
        return read_outcome(question, lines, about)
    return (read_choice if question.values else read_span)(question, lines, about)
