"""Reading the outcome, from what the assistant and its tools said and never from the user."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from distill.analysts.jobs.read_case import Answer, Line, Question
from distill.analysts.local.read_case.acts import DONE, OFFERED, PENDING, REFUSED, acts_of
from distill.analysts.local.read_case.choices import read_choice
from distill.analysts.local.read_case.excerpt import likeness
from distill.analysts.local.read_case.spans import read_span
from distill.models.entailment import entailment_odds
from distill.snapshot.terms import terms
from distill.text.english.questions import as_statement, names_an_absence
from distill.text.english.refusals import refusal_among

DECISIVE = [DONE, PENDING, REFUSED]
MIN_CHANCE_ALONE = 0.8
"""From here on the classifier needs no second opinion."""
MIN_CHANCE_TO_WEIGH = 0.12
MAX_WEIGHED = 3
ENTAILMENT_WEIGHT = 0.7
"""Of the entailment model's log-odds, beside the classifier's."""
MIN_SURE_ODDS = 1.0
MIN_LIKENESS_TO_TOPIC = 0.3


class Verdict(NamedTuple):
    act: int
    line: Line
    chance: float


def read_outcome(question: Question, lines: Sequence[Line], about: str) -> Answer | None:
    """`lines` are sentences. The last verdict holds, as after an appeal or a second try."""
    told = [each for each in lines if each.role != "user"]
    sides = _sides(question, about)
    if sides is None or not told:
        return (read_choice if question.values else read_span)(question, told, about)
    claim = as_statement(question.text) or question.answered(sides[DONE])
    weighed = 0
    for verdict, turn in verdicts_in(lines, f"{about}. {question.text}"):
        act, is_sure = verdict.act, True
        if verdict.chance < MIN_CHANCE_ALONE:
            if (weighed := weighed + 1) > MAX_WEIGHED:
                continue
            act, odds = _weigh(turn, about, claim)
            if odds < 0:
                continue
            is_sure = odds > MIN_SURE_ODDS
        return None if act == PENDING else question.answer(sides[act], verdict.line, is_sure)
    offers = np.flatnonzero(acts_of([each.text for each in told]).argmax(axis=1) == OFFERED)
    if names_an_absence(sides[REFUSED]) and len(offers):  # it was offered, and nothing came of it
        return question.answer(sides[REFUSED], told[offers[-1]], is_sure=False)
    return None


def verdicts_in(lines: Sequence[Line], topic: str) -> Iterator[tuple[Verdict, list[Line]]]:
    """The turns that may decide something, the latest first, each with its likeliest verdict."""
    turns = [list(group) for _, group in groupby(lines, key=lambda line: line.number)]
    replies = [n for n, turn in enumerate(turns) if turn[0].role != "user"]
    for place in reversed(replies):
        turn, before = turns[place], turns[place - 1]
        # The answer to a question on the side decides nothing, unless it comes back to the topic.
        is_aside = place > replies[0] and before[0].role == "user" and before[-1].text.endswith("?")
        chances = acts_of([each.text for each in turn])[:, DECISIVE]
        if is_aside and likeness(before, topic).max() < MIN_LIKENESS_TO_TOPIC:
            chances[likeness(turn, topic) < MIN_LIKENESS_TO_TOPIC] = 0
        if chances.max() >= MIN_CHANCE_TO_WEIGH:
            row, column = divmod(int(chances.argmax()), len(DECISIVE))
            yield Verdict(DECISIVE[column], turn[row], float(chances.max())), turn


def _weigh(turn: Sequence[Line], about: str, claim: str) -> tuple[int, float]:
    """The likeliest act of a turn by both models, and its log-odds."""
    texts = [each.text for each in turn]
    chances = acts_of(texts).max(axis=0).clip(0.02, 0.98)
    claims = {
        DONE: claim,
        PENDING: "The decision is still pending.",
        REFUSED: "The request is refused or has failed.",
    }
    acts = sorted(claims, key=lambda act: -chances[act])[:2]
    premise = f"{about}. The assistant replies: {' '.join(texts)}"
    entailed = np.array(entailment_odds(premise, [claims[act] for act in acts]))
    odds = np.log(chances[acts] / (1 - chances[acts])) + ENTAILMENT_WEIGHT * entailed
    return acts[int(odds.argmax())], float(odds.max())


@lru_cache(maxsize=256)
def _sides(question: Question, about: str) -> dict[int, str] | None:
    """Which value stands for a request that was granted, and which for one that was refused."""
    statement = as_statement(question.text)
    values = question.values or (("yes", "no") if statement else ())
    if len(values) != 2:
        return None
    refusal = refusal_among(values)
    if statement and (refusal is None or refusal.casefold() in ("no", "false")):
        asked = set(terms(statement))
        no = refusal or min(reversed(values), key=lambda value: len(asked & set(terms(value))))
        claims = ["The request was granted.", "The request was refused."]
        granted, refused = entailment_odds(f"{about}. {statement}", claims)
        if max(granted, refused) < 0:
            return None
        refusal = no if granted > refused else values[1 - values.index(no)]
    if refusal is None:
        return None
    return {DONE: values[1 - values.index(refusal)], REFUSED: refusal}
