"""Asking the analyst what kind of thing each name and description stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from pydantic import BaseModel

from distill.models.analyst import Analyst
from distill.models.job import Job
from distill.steps.graph.examples import Type
from distill.steps.graph.guessing import Term, guess_types
from distill.steps.graph.mentions import Mention

TERMS_A_JOB = 60
"""Terms are taken in the order of their first use, so new ones change the last job alone."""
CONTEXT_WORDS = 4


class Synonym(BaseModel):
    term: int
    same_as: int


class Types(BaseModel):
    """The numbers of the terms of each type. Those that are left out stand for no entity."""

    person: list[int]
    animal: list[int]
    place: list[int]
    organisation: list[int]
    thing: list[int]
    synonyms: list[Synonym]


TYPES: tuple[Type, ...] = ("person", "animal", "place", "organisation", "thing")


@dataclass(frozen=True)
class IdentifyEntities(Job[Types]):
    name = "identify_entities"
    reply_type = Types

    terms: tuple[Term, ...]
    first: int = 1

    def payload(self) -> dict[str, Any]:
        numbered = enumerate(self.terms, start=self.first)
        return {"terms": [f"{n} {t.before}[{t.text}]{t.after}" for n, t in numbered]}

    def answer_locally(self) -> Types:
        guesses = list(enumerate(guess_types(self.terms), start=self.first))
        numbers = {each: [n for n, guess in guesses if guess == each] for each in TYPES}
        return Types(**numbers, synonyms=[])

    def split(self) -> Sequence[Self]:
        half = len(self.terms) // 2
        later = replace(self, terms=self.terms[half:], first=self.first + half)
        return [replace(self, terms=self.terms[:half]), later] if half else []

    def merge(self, replies: Sequence[Types]) -> Types:
        parts = [dict(reply) for reply in replies]
        return Types(**{key: [each for part in parts for each in part[key]] for key in parts[0]})

    def reply_tokens(self) -> int:
        return 30 + 2 * len(self.terms)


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
        reply, texts = given or job.answer_locally(), dict(enumerate(job.terms, start=1))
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
