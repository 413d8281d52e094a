"""Whether a conversation is a case of a study."""

from collections.abc import Sequence

from distill.analysts.jobs.case_likeness import likeness_to
from distill.analysts.jobs.read_case import Line
from distill.analysts.local.read_case.excerpt import excerpt, likeness, transcript
from distill.models.entailment import entailment_odds
from distill.models.similarity import embed

# Log-odds of the entailment model.
CERTAIN = 4.5
DOUBTFUL = -1.3
ODDS_PER_LIKENESS = 8.0
USUAL_LIKENESS = 0.45


def is_case(about: str, lines: Sequence[Line]) -> bool:
    """The model doubts a request that was refused, so a close call is put to the request alone."""
    spoken = [each for each in lines if each.role != "tool"]
    [whole] = entailment_odds(transcript(excerpt(spoken, about)), [about])
    asked = [each for each in spoken if each.role == "user"]
    if abs(whole) > CERTAIN or not asked:
        return whole > 0
    request = excerpt([asked[int(likeness(asked, about).argmax())]], about)
    [alone] = entailment_odds(" ".join(each.text for each in request), [about])
    [near] = likeness_to([about], embed([about]), lines, embed)
    return (whole + alone) / 2 + ODDS_PER_LIKENESS * (near - USUAL_LIKENESS) > DOUBTFUL
