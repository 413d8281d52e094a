"""What the local analyst can recognise as a field without being told: common kinds of detail."""

from collections.abc import Sequence

from distill.analysts.jobs.describe_case import (
    VERDICTS,
    Decision,
    DescribeCase,
    Description,
    Detail,
)
from distill.analysts.jobs.read_case import Question
from distill.analysts.local.read_case.excerpt import in_sentences, mentions
from distill.analysts.local.read_case.nouns import noun_phrases
from distill.analysts.local.read_case.verdicts import may_refuse, read_outcome
from distill.models.similarity import embed
from distill.text.amounts import find_quantities
from distill.text.english.attributes import LISTED, MEASURED, OPEN, Attribute

REQUEST_GRANTED = "Was the request granted?"
MAX_SENTENCES = 12
MIN_LIKENESS = 0.6


def answer(job: DescribeCase) -> Description:
    sentences = in_sentences(job.lines)
    found = attributes_in([each.text for each in sentences if each.role == "user"])
    details = [
        Detail(name=each.name, question=each.question, is_number=each.is_number, value=value)
        for each, value in found.items()
    ]
    # A group gets an outcome only if somebody was refused, so grants need not be read here.
    question, decision = Question("outcome", REQUEST_GRANTED, VERDICTS), None
    if may_refuse(sentences):
        outcome = read_outcome(question, sentences, "A user makes a request")
        if outcome and outcome.value == "refused":
            decision = Decision(question=REQUEST_GRANTED, value="refused")
    return Description(name=None, about=None, details=details, decision=decision)


def attributes_in(sentences: Sequence[str]) -> dict[Attribute, str]:
    """The attributes that a user's sentences mention, each with the words that do."""
    sentences = sentences[:MAX_SENTENCES]
    text = " ".join(sentences)
    found = {each: v for each in LISTED for v in each.values if mentions(text, v)}
    for quantity in find_quantities(text):
        words = text[quantity.start : quantity.end]
        found |= {each: words for each in MEASURED if quantity.unit in each.values}
    if phrases := [phrase for each in sentences for phrase in noun_phrases(each)]:
        vectors = embed(phrases)
        for each in OPEN:
            likeness = (vectors @ embed(each.values).T).max(axis=1)
            if likeness.max() >= MIN_LIKENESS:
                found[each] = phrases[int(likeness.argmax())]
    return found
