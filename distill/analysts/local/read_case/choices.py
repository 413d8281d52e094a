"""Reading a field whose values are listed."""

from collections.abc import Sequence

import numpy as np

from distill.analysts.jobs.read_case import Answer, Line, Question
from distill.analysts.local.read_case.excerpt import (
    after_repairs,
    best_lines,
    has_doubt,
    in_context,
    mentions,
    relevance,
    transcript,
)
from distill.models.entailment import entailment_odds
from distill.models.similarity import embed
from distill.snapshot.terms import terms
from distill.text.english.questions import as_statement, is_about_the_user, is_free_form
from distill.text.english.refusals import refusal_among

MAX_TOKENS = 60
MAX_WEIGHED = 3
MIN_LIKENESS = 0.2
"""A conversation that comes no nearer to the question or to any value does not answer it."""

# Log-odds, on the scale of the entailment model.
MIN_ODDS_IF_NAMED = -5.0
MIN_ODDS = 0.0
MIN_SURE_LEAD = 2.0
ODDS_PER_LIKENESS = 12.0
EVEN_LIKENESS = 0.3


def read_choice(question: Question, lines: Sequence[Line], about: str) -> Answer | None:
    """`lines` are sentences. A value that is named comes before one that is only implied."""
    if not lines:
        return None
    no = refusal_among(question.values) if len(question.values) == 2 else None
    if as_statement(question.text) and no and not question.is_outcome:
        return _read_yes_or_no(question, lines, no)
    only_user = is_about_the_user(question.text) and not question.is_outcome
    # An assistant's question may list every value.
    told = [
        place
        for place, line in enumerate(lines)
        if line.role == "user" or not (only_user or line.text.endswith("?"))
    ]
    named = {place: values_named(lines[place].text, question.values) for place in told}
    by_user = {place: each for place, each in named.items() if each and lines[place].role == "user"}
    named = by_user or {place: each for place, each in named.items() if each}
    if named and (answer := _read_named(question, lines, named, about)):
        return answer
    return _read_implied(question, lines, told) if told else None


def values_named(text: str, values: Sequence[str]) -> list[str]:
    """Also inflected, as in "changed my mind", but not as a part of a longer value."""
    stems = " ".join(terms(text))
    found = [
        value
        for value in values
        if mentions(text, value) or (terms(value) and mentions(stems, " ".join(terms(value))))
    ]
    return [v for v in found if not any(v != other and mentions(other, v) for other in found)]


def _read_named(
    question: Question, lines: Sequence[Line], named: dict[int, list[str]], about: str
) -> Answer | None:
    scores = np.full(len(lines), -np.inf)
    scores[list(named)] = relevance(lines, question.text)[list(named)]
    chosen = [lines.index(each) for each in best_lines(lines, scores, MAX_TOKENS)]
    exchanges = list(dict.fromkeys(each for place in chosen for each in in_context(lines, place)))
    repaired = after_repairs(exchanges, question.values)
    values = list(dict.fromkeys(value for place in chosen for value in named[place]))
    claims = [question.answered(each) for each in values]
    odds = np.array(entailment_odds(f"{about}.\n{transcript(repaired)}", claims))
    is_plain = len(values) == 1 and not has_doubt([lines[place] for place in chosen])
    lead = odds.max() - np.sort([*odds, -np.inf])[-2]
    if odds.max() < (MIN_ODDS_IF_NAMED if is_plain or len(values) > 1 else MIN_ODDS):
        return None
    value = values[int(odds.argmax())]
    place = max(each for each in chosen if value in named[each])
    return question.answer(value, lines[place], lead > MIN_SURE_LEAD)


def _read_implied(question: Question, lines: Sequence[Line], told: list[int]) -> Answer | None:
    near = embed(question.values) @ embed([lines[place].text for place in told]).T
    scores = np.full(len(lines), -np.inf)
    scores[told] = np.maximum(near.max(axis=0), relevance(lines, question.text)[told])
    if scores.max() < MIN_LIKENESS:
        return None
    chosen = [lines.index(each) for each in best_lines(lines, scores, MAX_TOKENS // 2)]
    exchanges = list(dict.fromkeys(each for place in chosen for each in in_context(lines, place)))
    likeness = near[:, [told.index(place) for place in chosen]].max(axis=1)
    leaders = np.argsort(-likeness, kind="stable")[:MAX_WEIGHED].tolist()
    # A reason is seldom given as one. It is what the user talks about.
    claim = "This text is about: {}.".format if is_free_form(question.text) else question.answered
    claims = [claim(question.values[each]) for each in leaders]
    odds = np.array(entailment_odds(transcript(exchanges), claims))
    odds += ODDS_PER_LIKENESS * (likeness[leaders] - EVEN_LIKENESS)
    lead = odds.max() - np.sort([*odds, -np.inf])[-2]
    if odds.max() < MIN_ODDS or lead < MIN_SURE_LEAD / 2:
        return None
    best = leaders[int(odds.argmax())]
    place = max(chosen, key=lambda each: near[best, told.index(each)])
    return question.answer(question.values[best], lines[place], lead > MIN_SURE_LEAD)


def _read_yes_or_no(question: Question, lines: Sequence[Line], no: str) -> Answer | None:
    scores = relevance(lines, question.text)
    scores[[each.role != "user" and each.text.endswith("?") for each in lines]] = -np.inf
    if scores.max() < MIN_LIKENESS:
        return None
    places = np.flatnonzero(scores > scores.max() - MIN_LIKENESS / 2)[-MAX_WEIGHED:].tolist()
    exchanges = list(dict.fromkeys(each for place in places for each in in_context(lines, place)))
    claims = [question.answered("yes"), question.answered("no")]
    odds = entailment_odds(transcript(exchanges), claims)
    if max(odds) < MIN_ODDS and abs(odds[0] - odds[1]) < MIN_SURE_LEAD:
        return None
    value = no if odds[1] > odds[0] else next(each for each in question.values if each != no)
    return question.answer(value, lines[places[-1]], abs(odds[0] - odds[1]) > MIN_SURE_LEAD)
