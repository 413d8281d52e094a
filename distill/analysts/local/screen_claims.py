"""Which claims touch a subject that is switched off. Guidance is beyond these models."""

from distill.analysts.jobs.screen_claims import Barred, ScreenClaims
from distill.models.entailment import entailment_odds
from distill.models.similarity import embed

MIN_LIKENESS = 0.12
MIN_LOG_ODDS = -1.5
"""Below even odds, since to keep what is forbidden is the worse mistake."""


def answer(job: ScreenClaims) -> Barred:
    likeness = embed(list(job.statements.values())) @ embed(job.never_keep).T
    barred = []
    for (number, text), row in zip(job.statements.items(), likeness.tolist(), strict=True):
        near = sorted(zip(row, job.never_keep, strict=True), reverse=True)
        if any(_is_about(text, subject) for cosine, subject in near if cosine >= MIN_LIKENESS):
            barred.append(number)
    return Barred(barred=barred)


def _is_about(text: str, subject: str) -> bool:
    return entailment_odds(text, [f"This text mentions {subject}."])[0] >= MIN_LOG_ODDS
