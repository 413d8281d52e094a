"""A guess at a case in a language other than English, by likeness alone.

It is a start for `distill review`, and is not published until labels have checked it.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

import numpy as np

from distill.analysts.jobs.read_case import Answer, Line, Question, ReadCase, Reading
from distill.analysts.local.read_case.excerpt import tokens
from distill.conditions import plain
from distill.model_names import MULTILINGUAL_MODEL
from distill.models.encoders import EncoderSpec, Vectors
from distill.models.encoders.loading import load_encoder
from distill.text.amounts import find_quantities
from distill.wording import label, spell_number

MAX_SENTENCES = 20
MIN_CASE_LIKENESS = 0.38
MIN_SYNONYM_GAIN = 0.06
"""By how much a word must bring the field's name nearer to that name with a value."""
MIN_SPELLING_LIKENESS = 0.8
MIN_TOPIC_LIKENESS = 0.6
MAX_GENERAL_LIKENESS = 0.6
"""A word that is more like the study's own words than this repeats them, and answers nothing."""
MIN_LETTERS = 5


def guess(job: ReadCase, lines: Sequence[Line]) -> Reading:
    said = [each for each in lines if each.role != "tool"][:MAX_SENTENCES]
    if job.about and (
        not said or _near([e.text for e in said], job.about).max() < MIN_CASE_LIKENESS
    ):
        return Reading(is_case=False, answers=[], legible=False)
    answers = []
    for question in job.questions:
        own = [each for each in said if (each.role != "user") == question.is_outcome]
        read = _amount if question.is_number else _listed if question.values else _word
        answers.append(read(question, own, job) if own else None)
    return Reading(is_case=True, answers=[each for each in answers if each], legible=False)


def _amount(question: Question, lines: Sequence[Line], job: ReadCase) -> Answer | None:
    for place in np.argsort(-_near([each.text for each in lines], question.text)).tolist():
        for each in find_quantities(lines[place].text):
            if (amount := each.converted(question.unit)) is not None:
                return question.answer(spell_number(amount), lines[place], is_sure=False)
    return None


def _listed(question: Question, lines: Sequence[Line], job: ReadCase) -> Answer | None:
    """The value that is spelled most like some words, or else means most like one."""
    name, spelled, meant = label(question.name), [], []
    for line in lines:
        words = _words(line.text)
        for value in question.values:
            size, framed = len(_words(value)), _vector(f"{name} {value}")
            for run in (" ".join(words[n : n + size]) for n in range(len(words))):
                stem = plain(run)[: len(value)] if len(value) >= MIN_LETTERS else plain(run)
                alike = SequenceMatcher(None, stem, plain(value)).ratio()
                spelled.append((alike, line.number, value, line))
                if len(run) >= MIN_LETTERS:  # a word alone is too little for the encoder
                    gain = (_vector(f"{name} {run}") - _vector(name)) @ framed
                    meant.append((float(gain), line.number, value, line))
    for found, least in ((spelled, MIN_SPELLING_LIKENESS), (meant, MIN_SYNONYM_GAIN)):
        if found and max(found)[0] >= least:
            return question.answer(*max(found)[2:], is_sure=False)
    return None


def _word(question: Question, lines: Sequence[Line], job: ReadCase) -> Answer | None:
    """A word of its own that stands beside one like the field's name, as "Thai" beside "food"."""
    study = " ".join([job.about or "", *(f"{q.text} {' '.join(q.values)}" for q in job.questions)])
    general = np.stack([_vector(each) for each in _words(study)])
    found = []
    for line in lines:
        words = _words(line.text)
        topical = _near(words, label(question.name)).tolist() if words else []
        for place, word in enumerate(words):
            beside = max([*topical[max(0, place - 1) : place], *topical[place + 1 : place + 2], 0])
            if len(word) >= MIN_LETTERS and beside >= MIN_TOPIC_LIKENESS:
                found.append((float((general @ _vector(word)).max()), word, line))
    if found and min(found)[0] < MAX_GENERAL_LIKENESS:
        return question.answer(*min(found)[1:], is_sure=False)
    return None


def _words(text: str) -> list[str]:
    return [each[0].casefold() for each in tokens(text) if each[0].isalpha()]


def _near(texts: Sequence[str], subject: str) -> Vectors:
    return np.asarray(np.stack([_vector(each) for each in texts]) @ _vector(subject))


@lru_cache(maxsize=20_000)
def _vector(text: str) -> Vectors:
    encoder = load_encoder(EncoderSpec(MULTILINGUAL_MODEL, "onnx"))
    return np.asarray(encoder.encode([text], "document")[0])
