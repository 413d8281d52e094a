"""Whether a conversation is a case of a study."""

from collections.abc import Callable, Sequence

from distill.analysts.jobs.read_case import Line
from distill.analysts.local.read_case.excerpt import excerpt, likeness, transcript
from distill.models.encoders import Vectors
from distill.models.entailment import entailment_odds
from distill.models.similarity import embed
from distill.snapshot.terms import terms

OPENING_MESSAGES = 4
SHARED_WORD = 0.1
"""What a word in common with `about` adds to a likeness. Small talk dilutes an embedding."""
# Log-odds of the entailment model.
CERTAIN = 4.5
DOUBTFUL = -1.3
ODDS_PER_LIKENESS = 8.0
USUAL_LIKENESS = 0.45


def likeness_to(
    abouts: Sequence[str],
    about_vectors: Vectors,
    lines: Sequence[Line],
    encode: Callable[[list[str]], Vectors],
) -> list[float]:
    """How near a conversation comes to each sentence, in its opening or any user's message."""
    spoken = [each for each in lines if each.role != "tool"]
    texts = [each.text for each in spoken if each.role == "user"]
    texts.append(" ".join(each.text for each in spoken[:OPENING_MESSAGES]))
    nearness, words = about_vectors @ encode(texts).T, set(terms(" ".join(texts)))
    return [
        float(near) + SHARED_WORD * bool(words.intersection(terms(about)))
        for about, near in zip(abouts, nearness.max(axis=1), strict=True)
    ]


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
