"""Asking the analyst what kind of thing each name and description stands for."""

from collections.abc import Sequence
from typing import NamedTuple

from distill.analysts.analyst import Analyst
from distill.analysts.jobs.identify_entities import (
    TYPES,
    IdentifyEntities,
    Term,
    Type,
)
from distill.analysts.local.analyst import answer_locally
from distill.steps.graph.mentions import Mention

TERMS_A_JOB = 60
"""Terms are taken in the order of their first use, so new ones change the last job alone."""
CONTEXT_WORDS = 4


class Identified(NamedTuple):
    types: dict[str, Type]
    """By term. One that is missing stands for no entity."""
    synonyms: dict[str, str]
    """Names that are short for, or another form of, another name."""


def identify(user: str, mentions: Sequence[Mention], analyst: Analyst, free: bool) -> Identified:
    """If it is to be `free`, or the analyst fails, the local analyst's guesses stand in."""
    terms: dict[str, Term] = {}
    for mention in mentions:
        is_asked = mention.form == "name" or (
            mention.form == "description" and (mention.sentence.is_users or mention.named)
        )
        if is_asked and mention.term not in terms:
            terms[mention.term] = _in_context(mention)
    listed = tuple(terms.values())
    starts = range(0, len(listed), TERMS_A_JOB)
    jobs = [IdentifyEntities(user, listed[start : start + TERMS_A_JOB]) for start in starts]
    replies = [None] * len(jobs) if free else analyst.ask(jobs)
    found = Identified({}, {})
    for job, given in zip(jobs, replies, strict=True):
        reply, texts = given or answer_locally(job), dict(enumerate(job.terms, start=1))
        for each in TYPES:
            found.types.update({texts[n].text: each for n in getattr(reply, each) if n in texts})
        for pair in reply.synonyms:
            if pair.term in texts and pair.same_as in texts:
                found.synonyms[texts[pair.term].text] = texts[pair.same_as].text
    return found


def _in_context(mention: Mention) -> Term:
    """A description says what it is by itself. A name needs the words around it."""
    if mention.form == "description":
        return Term(mention.term)
    text, (start, end) = mention.sentence.text, mention.span
    before = " ".join(text[:start].split(" ")[-CONTEXT_WORDS - 1 :])
    return Term(mention.term, before, " ".join(text[end:].split(" ")[:CONTEXT_WORDS]))
