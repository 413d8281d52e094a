"""Reading a field whose values are listed, or are numbers."""

from collections.abc import Sequence

import numpy as np

from distill.analysts.jobs.read_case import Answer, Line, Question
from distill.analysts.local.read_case.excerpt import (
    after_repairs,
    has_doubt,
    likeness,
    mentions,
    transcript,
)
from distill.models.entailment import entailment_odds
from distill.models.similarity import embed
from distill.snapshot.terms import terms
from distill.text.amounts import find_quantities
from distill.wording import label, spell_number

# Log-odds of the entailment model.
SURE = 4.0
LIKELY = 1.0
POSSIBLE = -5.5
CLEAR_LEAD = 3.5
FITTING_UNIT = 3.5
"""What it adds that the user gave a number in a unit of the kind that is asked for."""
MAX_WEIGHED = 8


def read_choice(question: Question, lines: Sequence[Line]) -> Answer | None:
    if not lines:
        return None
    repaired = after_repairs(lines, question.values)
    premise = transcript(repaired)
    told = _told(lines)
    named = [v for v in question.values if any(_names(each.text, v) for each in _told(repaired))]
    is_plain = len(named) == 1 and not has_doubt([each for each in told if each.role == "user"])
    if is_plain and entailment_odds(premise, [question.answered(named[0])])[0] > SURE:
        value: str | None = named[0]
    else:
        value = _weigh(question, premise, _shortlist(question.values, named, lines), named)
    if value is None or not told:
        return None
    saying = [each for each in told if _names(each.text, value)]
    saying = [each for each in saying if not has_doubt([each])] or saying
    saying = saying or [each for each in told if each.role == "user"] or told
    return question.answer(value, saying[int(likeness(saying, value).argmax())])


def read_amount(question: Question, lines: Sequence[Line]) -> Answer | None:
    found: dict[float, tuple[str, Line, float]] = {}
    for line in lines:
        for quantity in find_quantities(line.text):
            words, amount = (
                line.text[quantity.start : quantity.end],
                quantity.converted(question.unit),
            )
            is_pronoun = words.casefold() == "one"
            if amount is not None and not is_pronoun:
                fits = quantity.unit and question.unit and line.role == "user"
                found.setdefault(amount, (words, line, FITTING_UNIT if fits else 0.0))
    amounts = list(found)[:MAX_WEIGHED]
    spellings = [found[each][0] for each in amounts]
    premise = transcript(after_repairs(lines, spellings))
    odds = entailment_odds(premise, [question.answered(each) for each in spellings])
    odds = [each + found[amount][2] for each, amount in zip(odds, amounts, strict=True)]
    if not odds or max(odds) < -LIKELY:
        return None
    best = amounts[int(np.argmax(odds))]
    return question.answer(spell_number(best), found[best][1])


def _told(lines: Sequence[Line]) -> list[Line]:
    """Without the assistant's questions, which may list every value."""
    return [each for each in lines if not each.text.endswith("?") or each.role == "user"]


def _names(text: str, value: str) -> bool:
    """Also with small words in between, as in "changed my mind"."""
    words = terms(value)
    return mentions(text, value) or (
        len(words) > 1 and mentions(" ".join(terms(text)), " ".join(words))
    )


def _shortlist(values: Sequence[str], named: list[str], lines: Sequence[Line]) -> list[str]:
    if len(values) <= MAX_WEIGHED:
        return list(values)
    nearness = (embed(values) @ embed([each.text for each in lines]).T).max(axis=1)
    nearest = [values[each] for each in np.argsort(-nearness, kind="stable")]
    return list(dict.fromkeys(named + nearest))[:MAX_WEIGHED]


def _weigh(question: Question, premise: str, values: list[str], named: list[str]) -> str | None:
    odds = np.array(entailment_odds(premise, [question.answered(each) for each in values]))
    leaders = np.argsort(-odds, kind="stable")[:2]
    if odds.max() > LIKELY and (len(values) == 1 or np.ptp(odds[leaders]) > LIKELY):
        return values[int(leaders[0])]
    # The model doubts a value that is said in passing ("I pay for gold"), yet rules out the rest.
    if (
        [values[leaders[0]]] == named
        and odds.max() > POSSIBLE
        and np.ptp(odds[leaders]) > CLEAR_LEAD
    ):
        return named[0]
    # A close call or a faint one, as for a figure of speech: ask again in other words.
    name = label(question.name)
    claims = [f"The {name} is {values[each]}." for each in leaders]
    *again, withheld = entailment_odds(premise, [*claims, f"The {name} is not given."])
    both = (odds[leaders] + again) / 2
    best = values[leaders[both.argmax()]]
    is_faint_but_clear = both.max() > min(0, max(POSSIBLE, withheld)) and np.ptp(both) > CLEAR_LEAD
    is_faint_but_clear &= np.ptp(odds[leaders]) > 2 * LIKELY
    return best if both.max() > LIKELY or (is_faint_but_clear and best not in named) else None
