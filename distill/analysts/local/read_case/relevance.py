"""Whether a conversation is a case of a study."""

from collections.abc import Sequence

import numpy as np

from distill.analysts.jobs.case_likeness import descriptions
from distill.analysts.jobs.read_case import Line, ReadCase
from distill.analysts.local.read_case.excerpt import best_lines, transcript
from distill.models.entailment import entailment_odds
from distill.models.similarity import embed

MAX_TOKENS = 45
ODDS_PER_LIKENESS = 12.0
EVEN_LIKENESS = 0.35
"""Likeness adds to the entailment model's log-odds above this, and takes from them below it."""
MIN_ODDS_TO_ASK_AGAIN = -6.0
MIN_LEAD_OF_REPLY = 0.2


def is_case(job: ReadCase, lines: Sequence[Line]) -> bool:
    """By the user's sentences that are most like `about`; failing that, by everybody's."""
    about = job.about or ""
    spoken = [each for each in lines if each.role != "tool"]
    if not spoken:
        return False
    vectors = embed([each.text for each in spoken])
    near = (vectors @ embed(descriptions(about, job.questions)).T).max(axis=1)
    lean = ODDS_PER_LIKENESS * (near.max() - EVEN_LIKENESS)
    by_user = np.where([each.role == "user" for each in spoken], near, -np.inf)
    is_told_by_reply = near.max() - by_user.max() > MIN_LEAD_OF_REPLY
    for scores in (by_user, near):
        if chosen := best_lines(spoken, scores, MAX_TOKENS):
            odds = entailment_odds(transcript(chosen), [about])[0] + lean
            if odds > 0 or (odds < MIN_ODDS_TO_ASK_AGAIN and not is_told_by_reply):
                return bool(odds > 0)
    return False
