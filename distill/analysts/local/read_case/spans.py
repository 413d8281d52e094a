"""Reading a number or an open value. One model points at mentions, and another weighs each."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, cast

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
from distill.analysts.local.read_case.nouns import noun_phrases
from distill.conversation import Conversation, Message, Role
from distill.models.answering import find_answers, rate_spans
from distill.models.entailment import entailment_odds
from distill.models.similarity import embed
from distill.snapshot.terms import terms
from distill.text.amounts import find_quantities
from distill.text.english import lexicon
from distill.text.english.privacy import identifiers
from distill.text.english.questions import (
    as_kind,
    fit_of_preposition,
    is_about_the_user,
    is_free_form,
    kind_asked,
    thing_counted,
)
from distill.text.names import personal_names
from distill.wording import label, spell_number

MAX_TOKENS = 260
MAX_WEIGHED = 3
MAX_LAG = 6.0
"""How far the answering model may rate a mention behind the best, for it to be weighed."""
MIN_SAME_THING = 0.5
"""The likeness at which the words after two numbers count the same thing."""

# Log-odds, on the scale of the entailment model.
MIN_ODDS = -1.0
MIN_SURE_ODDS = 1.5
ODDS_PER_RATING = 0.4
EVEN_RATING = 4.0
ODDS_PER_FIT = 0.5
GOOD_FIT = 3.0
MIN_FIT = -2.0
MIN_BONUS = -6.5
FITTING_UNIT = 5.0
SAME_WORD = 5.0
"""For a user's later number of the very same things, which takes no more words to change one."""
FITTING_PREPOSITION = 3.0
SOMEBODY_ELSES = 4.0

_CLOCK = re.compile(r" ?(?:[ap]\.?m\b|o['’\"]clock|in the (?:morning|afternoon|evening))", re.I)
_SOMEBODY = re.compile(
    rf"\b(?:my|our) ({'|'.join(sorted(lexicon.RELATIVES | lexicon.ACQUAINTANCES))}) "
    r"(?:(?!\b(?:I|we|and|but|so)\b)[^,;])*$",
    re.IGNORECASE,
)


class Mention(NamedTuple):
    value: str
    words: str
    place: int
    """Of its sentence."""
    start: int
    bonus: float = 0.0


def read_span(question: Question, lines: Sequence[Line], about: str) -> Answer | None:
    """`lines` are sentences."""
    if not lines:
        return None
    lines = best_lines(lines, relevance(lines, question.text), MAX_TOKENS)
    if not question.is_number and is_free_form(question.text):
        return _read_clause(question, lines)
    found = list(
        _amounts(question, lines) if question.is_number else _phrases(question, lines, about)
    )
    if is_about_the_user(question.text) and not (question.is_outcome or question.is_number):
        by_user = {each.value for each in found if lines[each.place].role == "user"}
        found = [each for each in found if each.value in by_user]
    weigh = partial(_odds, question, lines, about, list(dict.fromkeys(e.words for e in found)))
    weighed = [(weigh(each), each) for each in _shortlist(question, lines, found)]
    if not weighed or max(weighed)[0] < MIN_ODDS:
        return _self_description(question, lines, [each for _, each in weighed])
    odds, best = max(weighed)
    changes = _changes(question, lines, best, found)
    best = next((each for each in changes if weigh(each) > MIN_SURE_ODDS), best)
    # A doubtful reading is sure enough if a second one, put another way, agrees.
    is_sure = odds > MIN_SURE_ODDS or bool(_self_description(question, lines, [best], least=0))
    return question.answer(best.value, lines[best.place], is_sure)


def _self_description(
    question: Question,
    lines: Sequence[Line],
    shortlist: Sequence[Mention],
    least: float = MIN_SURE_ODDS,
) -> Answer | None:
    """The model may see no answer in "I'm a pensioner", and yet agree that the user is one."""
    for each in shortlist:
        line, kind = lines[each.place], _kind(question)
        if kind and line.role == "user" and _fit(each.value, kind) > 0:
            claim = f"The user is a {each.value}."
            if entailment_odds(transcript([line]), [claim])[0] > least:
                return question.answer(each.value, line)
    return None


def _amounts(question: Question, lines: Sequence[Line]) -> Iterator[Mention]:
    for place, line in enumerate(lines):
        for each in find_quantities(line.text):
            amount = each.converted(question.unit)
            if amount is not None and not _CLOCK.match(line.text, each.end):
                bonus = FITTING_UNIT * bool(each.unit and question.unit and line.role == "user")
                words = line.text[each.start : each.end]
                yield Mention(spell_number(amount), words, place, each.start, bonus)


def _phrases(question: Question, lines: Sequence[Line], about: str) -> Iterator[Mention]:
    given = set(terms(about))
    asked = set(terms(question.text))
    talk = Conversation("", "", [Message("", cast(Role, each.role), each.text) for each in lines])
    names = {name.casefold() for name in personal_names(talk)}
    for place, line in enumerate(lines):
        for text in noun_phrases(line.text):
            # What only repeats the study's own words, such as "the item", answers nothing.
            said = terms(text)
            repeats = (given | asked).issuperset(said if text.istitle() else said[-1:])
            if not repeats and names.isdisjoint(text.casefold().split()) and not identifiers(text):
                start = line.text.find(text)
                other = _SOMEBODY.search(line.text[:start])
                is_others = other is not None and not mentions(question.text, other[1])
                bonus = FITTING_PREPOSITION * fit_of_preposition(question.text, line.text[:start])
                yield Mention(text, text, place, start, bonus - SOMEBODY_ELSES * is_others)


def _shortlist(question: Question, lines: Sequence[Line], found: list[Mention]) -> list[Mention]:
    """The best mention of the likeliest values, with the answering model's rating in its bonus."""
    if not found:
        return []
    text = transcript(lines)
    starts = [text.find(lines[each.place].text) + each.start for each in found]
    spans = [(at, at + len(each.words)) for at, each in zip(starts, found, strict=True)]
    rated = [
        each._replace(bonus=each.bonus + ODDS_PER_RATING * (max(rating, -10) - EVEN_RATING))
        for each, rating in zip(found, rate_spans(question.text, text, spans), strict=True)
    ]
    best: dict[str, Mention] = {}
    for each in sorted(rated, key=lambda each: -each.bonus):
        lag = (next(iter(best.values()), each).bonus - each.bonus) / ODDS_PER_RATING
        if len(best) == MAX_WEIGHED or lag > MAX_LAG or each.bonus < MIN_BONUS:
            break
        # The model does not know every name, so that a misfit only counts against one.
        is_name = each.start > 0 and each.value.istitle() and each.bonus > MIN_FIT
        if is_name or _fit(each.value, _kind(question)) > MIN_FIT:
            best.setdefault(each.value.casefold(), each)
    return list(best.values())


def _changes(
    question: Question, lines: Sequence[Line], first: Mention, found: Sequence[Mention]
) -> list[Mention]:
    """Later mentions that may have replaced a value, the latest first."""

    def counted(each: Mention) -> str:
        return " ".join(lines[each.place].text[each.start :].removeprefix(each.words).split()[:1])

    def may_replace(each: Mention) -> bool:
        if not question.is_number:
            fits = each.bonus >= 0 and lines[each.place].role == "user"
            return fits and has_doubt([lines[each.place]]) and _fit(each.value, kind) > GOOD_FIT
        thing, *others = embed([counted(each), counted(first), thing_counted(question.text) or "?"])
        is_word = counted(each)[:1].isalpha() and not lexicon.is_small_word(counted(each))
        return is_word and max(thing @ other for other in others) >= MIN_SAME_THING

    kind, last = _kind(question), max(e.place for e in found if e.value == first.value)
    later = [each for each in found if each.place > last and may_replace(each)]
    if not question.is_number:
        return later[::-1][:MAX_WEIGHED] if kind else []
    return [
        each._replace(bonus=SAME_WORD * (is_same and lines[each.place].role == "user"))
        for each in later[::-1][:MAX_WEIGHED]
        for is_same in [terms(counted(each)) == terms(counted(first)) and not question.unit]
    ]


def _odds(
    question: Question, lines: Sequence[Line], about: str, rivals: list[str], mention: Mention
) -> float:
    rest_of_turn = [
        e for e in lines[mention.place + 1 :] if e.number == lines[mention.place].number
    ]
    exchange = after_repairs([*in_context(lines, mention.place), *rest_of_turn[:2]], rivals)
    [odds] = entailment_odds(
        f"{about}.\n{transcript(exchange)}", [question.answered(mention.words)]
    )
    return odds + mention.bonus + ODDS_PER_FIT * (_fit(mention.value, _kind(question)) - GOOD_FIT)


def _kind(question: Question) -> str | None:
    if question.is_outcome or question.is_number:
        return None
    return kind_asked(question.text) or as_kind(label(question.name))


@lru_cache(maxsize=10_000)
def _fit(phrase: str, kind: str | None) -> float:
    """Out of context, where the model cannot take any reply to a question for its answer."""
    if kind is None:
        return GOOD_FIT
    return entailment_odds(f"They said: {phrase}.", [f"A {kind} is mentioned."])[0]


def _read_clause(question: Question, lines: Sequence[Line]) -> Answer | None:
    [span] = find_answers([(question.text, transcript(lines))])
    place = next((n for n, each in enumerate(lines) if span.text and span.text in each.text), None)
    if place is None:
        return None
    premise = transcript(in_context(lines, place))
    if entailment_odds(premise, [question.answered(span.text)])[0] < MIN_SURE_ODDS:
        return None
    return question.answer(span.text.strip(" .,!"), lines[place])
