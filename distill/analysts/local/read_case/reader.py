"""Whether a conversation is a case, and then each question by its kind."""

from distill.analysts.jobs.read_case import Answer, Question, ReadCase, Reading
from distill.analysts.local.read_case.choices import read_amount, read_choice
from distill.analysts.local.read_case.excerpt import excerpt, in_sentences
from distill.analysts.local.read_case.phrases import read_phrase
from distill.analysts.local.read_case.relevance import is_case
from distill.analysts.local.read_case.verdicts import read_outcome


def answer(job: ReadCase) -> Reading:
    if job.about and not is_case(job.about, job.lines):
        return Reading(is_case=False, answers=[])
    answers = (_read(question, job) for question in job.questions)
    return Reading(is_case=True, answers=[each for each in answers if each])


def _read(question: Question, job: ReadCase) -> Answer | None:
    about = (job.about or "A user makes a request").rstrip(".")
    if question.is_outcome:
        return read_outcome(question, in_sentences(job.lines), about)
    lines = excerpt(job.lines, f"{question.text} {', '.join(question.values)}".strip())
    if question.is_number:
        return read_amount(question, lines)
    if question.values:
        return read_choice(question, lines)
    return read_phrase(question, lines, about)
