"""Which claims give a value to a declared field.

Sentence vectors shortlist the fields, the claim's typed values are the candidates, and the
entailment model judges the few that are left. A wrong filing is worse than none.
"""

from collections.abc import Iterator
from typing import NamedTuple

from distill.analysts.jobs.file_claims import FileClaims, Filing, Filings, Statement
from distill.config.card_schema import CardField
from distill.models.entailment import entailment_odds
from distill.models.similarity import embed
from distill.text.amounts import find_quantities
from distill.text.dates import mentions_date
from distill.text.english.words import is_content, stems, words
from distill.text.figures import without_codes
from distill.text.names import find_names
from distill.wording import label

MAX_FIELDS = 3
MAX_CANDIDATES = 4
MAX_VALUE_WORDS = 5
MIN_LIKENESS = 0.2
MIN_LIKENESS_OF_AN_UNSAID_VALUE = 0.3
MIN_LOG_ODDS = 1.2
MIN_LEAD = 0.5
"""In log-odds, over a rival field or value."""


class Candidate(NamedTuple):
    value: str
    worded: str
    """As the entailment model is shown it."""


class Verdict(NamedTuple):
    log_odds: float
    field: str
    value: str


def answer(job: FileClaims) -> Filings:
    meanings = embed([_meaning(name, field) for name, field in job.fields.items()])
    filings = []
    for number, statement in job.statements.items():
        text = _of_the_user(statement)
        likeness = (meanings @ embed([_without_the_user(text)])[0]).tolist()
        offers = [
            (name, candidates[:MAX_CANDIDATES])
            for cosine, name in sorted(zip(likeness, job.fields, strict=True), reverse=True)
            if cosine >= MIN_LIKENESS
            and (candidates := _candidates(statement, job.fields[name], cosine))
        ]
        verdicts = [
            verdict
            for name, candidates in offers[:MAX_FIELDS]
            for verdict in _accepted(text, name, job.fields[name], candidates)
        ]
        filings += [
            Filing(statement=number, field=each.field, value=each.value)
            for each in verdicts
            if _leads(each, verdicts, job.fields[each.field])
        ]
    return Filings(filings=filings)


def _meaning(name: str, field: CardField) -> str:
    return f"{label(name)}: {_without_the_user(field.description)} {', '.join(field.values)}"


def _of_the_user(statement: Statement) -> str:
    """Descriptions speak of "the user", and a claim names a speaker who has a name."""
    said, name = statement.values.said, statement.speaker
    return f"The user{said.removeprefix(name)}" if name and said.startswith(name) else said


def _without_the_user(text: str) -> str:
    """Words that every claim and description has would make them all alike."""
    return text.lower().replace("the user's", "").replace("the user", "")


def _candidates(statement: Statement, field: CardField, likeness: float) -> list[Candidate]:
    values = statement.values
    if field.type == "date":
        days = [each.first for each in values.periods if each.first == each.last]
        # The model cannot work out "next Friday", so it is only asked what a lone date is of.
        return [Candidate(str(days[0]), "given")] if len(values.periods) == len(days) == 1 else []
    if field.type == "number":
        said = without_codes(values.said)
        found = [said[each.start : each.end] for each in find_quantities(said)]
    elif field.values:
        found = [each for each in field.values if _mentions(statement, each)]
        if not found and likeness >= MIN_LIKENESS_OF_AN_UNSAID_VALUE:
            nearness = embed(field.values) @ embed([values.said])[0]
            found = [field.values[n] for n in (-nearness).argsort(kind="stable")[:2]]
    else:
        found = list(dict.fromkeys(_phrases(statement, field)))
    return [Candidate(each, each) for each in found]


def _mentions(statement: Statement, value: str) -> bool:
    return bool(stems(value)) and stems(value) <= statement.values.stems


def _phrases(statement: Statement, field: CardField) -> Iterator[str]:
    """The reader's own value, or each of those that it lists, and any other code or name."""
    said, dates = statement.values.said, statement.values.periods
    listed = statement.value.replace(" and ", ", ").split(", ") if field.many else [statement.value]
    own = [
        each
        for each in listed
        if 0 < len(each.split()) <= MAX_VALUE_WORDS and each.casefold() in said.casefold()
        if all(map(is_content, words(each.partition(" ")[0])))  # a thing, and not a clause
        if not (dates and mentions_date(each))
        if not stems(each) or stems(each) - stems(field.description)
    ]
    names = (each.text for each in find_names(said) if each.span.start)
    yield from own
    yield from (
        each for each in (*statement.values.codes, *names) if not any(each in o for o in own)
    )


def _accepted(text: str, name: str, field: CardField, offered: list[Candidate]) -> list[Verdict]:
    description = field.description.rstrip(". ")
    odds = entailment_odds(text, [f"{description} is {each.worded}." for each in offered])
    is_open = field.type == "text" and not field.values and not stems(label(name)) & stems(text)
    return [
        Verdict(log_odds, name, value)
        for log_odds, (value, _) in zip(odds, offered, strict=True)
        if log_odds >= MIN_LOG_ODDS
        and (not is_open or log_odds + _odds_of_its_kind(value, name) >= 0)
    ]


def _odds_of_its_kind(value: str, name: str) -> float:
    """Out of context, where the model cannot take whatever is built with for a framework."""
    return entailment_odds(f"They said: {value}.", [f"This is about {label(name)}."])[0]


def _leads(one: Verdict, verdicts: list[Verdict], field: CardField) -> bool:
    """A value goes to one field, and a field that holds one value takes one."""
    return all(
        one.log_odds - other.log_odds >= MIN_LEAD
        for other in verdicts
        if other is not one
        and (other.value == one.value or (other.field == one.field and not field.many))
    )
