"""Reading a field whose values are open: find the phrases that could answer, and weigh them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from distill.analysts.jobs.read_case import Answer, Line, Question
from distill.analysts.local.read_case.excerpt import after_repairs, has_doubt, mentions, transcript
from distill.analysts.local.read_case.nouns import noun_phrases
from distill.conversation import Conversation, Message, Role
from distill.models.answering import find_answers, rate_spans
from distill.models.entailment import entailment_odds
from distill.snapshot.terms import terms
from distill.text.english import lexicon
from distill.text.english.privacy import identifiers
from distill.text.names import personal_names
from distill.wording import label

MAX_WEIGHED = 6
SURE_MARGIN = 2.0
SURE = 4.0
MIN_ODDS = -2.0
UNFIT = -2.0
FIT_WEIGHT = 0.7
HEARSAY = 4.0
"""What it costs a phrase that only the assistant said it, or that it was said of another person."""
SPAN_WEIGHT = 0.15
"""The answering model proposes well and judges badly, so it only settles close calls."""

_FREE_FORM = re.compile(r"\b(?:why|how)\b", re.IGNORECASE)
_KIND = re.compile(
    r"(?:what|which) (?:(?:is|was) (?:[\w ]+['’]s|the) (\w+(?: \w+)??)(?: of\b|\?)"
    r"|(?:(?:kind|type|sort) of )?(\w+(?: \w+)??) "
    r"(?:of|is|are|was|were|do|does|did|has|have|will)\b)",
    re.IGNORECASE,
)
_SOMEBODY = re.compile(
    rf"\b(?:my|our) ({'|'.join(sorted(lexicon.RELATIVES | lexicon.ACQUAINTANCES))}) "
    r"(?:(?!\b(?:I|we|and|but|so)\b)[^,;])*$",
    re.IGNORECASE,
)
_WITHHELD = re.compile(
    r"\b(?:rather not|prefer not|no idea|not sure|(?:don['’]t|do not|can['’]t) (?:know|remember)"
    r"|same (?:\w+ )?as|the (?:thing|one) (?:in|on|from))\b",
    re.IGNORECASE,
)


class Phrase(NamedTuple):
    text: str
    line: Line


def read_phrase(question: Question, lines: Sequence[Line], about: str) -> Answer | None:
    if _FREE_FORM.match(question.text):
        return _read_clause(question, lines)
    kind, weighed = _kind_asked(question), list[tuple[float, Phrase]]()
    candidates = _candidates(question, lines, about)
    premise = transcript(after_repairs(lines, [phrase.text for phrase, _ in candidates]))
    is_plain = not has_doubt([each for each in lines if each.role == "user"])
    for phrase, lag in candidates:
        best_odds = max(weighed)[0] if weighed else -np.inf
        is_hearsay = phrase.line.role != "user" and not question.is_outcome
        if (best_odds > SURE and lag > SURE and is_plain) or (is_hearsay and best_odds > MIN_ODDS):
            break
        fit = _fit(phrase.text, kind) if kind else SURE
        if fit > UNFIT:
            [odds] = entailment_odds(premise, [question.answered(phrase.text)])
            odds -= HEARSAY * (is_hearsay or _is_somebody_elses(phrase, question))
            weighed.append((odds + FIT_WEIGHT * (fit - SURE) - SPAN_WEIGHT * lag, phrase))
    if weighed and max(weighed)[0] > MIN_ODDS:
        _, best = max(weighed)
        return question.answer(best.text, best.line)
    # The model may not see an answer in "I'm a pensioner", and yet agree that the user is one.
    for _, phrase in weighed:
        fits = kind and phrase.line.role == "user" and _fit(phrase.text, kind) > SURE
        if fits and entailment_odds(premise, [f"The user is a {phrase.text}."])[0] > SURE_MARGIN:
            return question.answer(phrase.text, phrase.line)
    return None


def _candidates(
    question: Question, lines: Sequence[Line], about: str
) -> list[tuple[Phrase, float]]:
    """The user's first, each with how far the answering model rates it behind the best."""
    given = set(terms(f"{about} {question.text}"))
    talk = Conversation("", "", [Message("", cast(Role, each.role), each.text) for each in lines])
    names = {name.casefold() for name in personal_names(talk)}
    phrases = [
        Phrase(text, line)
        for line in lines
        if (line.role == "user" or not line.text.endswith("?")) and not _WITHHELD.search(line.text)
        for text in noun_phrases(line.text)
        # What only repeats the study's own words, such as "the item", answers nothing.
        if not given.intersection(terms(text)[-1:])
        if names.isdisjoint(text.casefold().split()) and not identifiers(text)
    ]
    if not phrases:
        return []
    text = transcript(lines)
    starts = [text.find(p.line.text) + p.line.text.find(p.text) for p in phrases]
    spans = [(start, start + len(p.text)) for start, p in zip(starts, phrases, strict=True)]
    ratings = np.array(rate_spans(question.text, text, spans)).clip(min=-100)
    ratings -= [4 * (p.line.role != "user") + 8 * bool(given & set(terms(p.text))) for p in phrases]
    ranked: dict[str, tuple[Phrase, float]] = {}
    for place in np.argsort(-ratings, kind="stable").tolist():
        lag = float(ratings.max() - ratings[place])
        ranked.setdefault(phrases[place].text.casefold(), (phrases[place], lag))
    return sorted(list(ranked.values())[:MAX_WEIGHED], key=lambda each: each[0].line.role != "user")


def _is_somebody_elses(phrase: Phrase, question: Question) -> bool:
    """As the dog in "My neighbour has a dog", unless the question is about that person."""
    before = phrase.line.text[: phrase.line.text.find(phrase.text)]
    match = _SOMEBODY.search(before)
    return match is not None and not mentions(question.text, match[1])


def _kind_asked(question: Question) -> str | None:
    """The kind of thing that the answer is, such as "city"."""
    match = _KIND.match(question.text)
    words = (match[1] or match[2] if match else label(question.name)).split()
    is_noun = all(map(lexicon.is_ordinary, words)) and "NOUN" in lexicon.word_classes(words[-1])
    return " ".join(words) if is_noun and not question.is_outcome else None


@lru_cache(maxsize=10_000)
def _fit(phrase: str, kind: str) -> float:
    """Out of context, where the model cannot take any reply to a question for its answer."""
    return entailment_odds(f"They said: {phrase}.", [f"A {kind} is mentioned."])[0]


def _read_clause(question: Question, lines: Sequence[Line]) -> Answer | None:
    text = transcript(lines)
    [span] = find_answers([(question.text, text)])
    line = next((each for each in lines if span.text and span.text in each.text), None)
    if line is None or entailment_odds(text, [question.answered(span.text)])[0] < SURE_MARGIN:
        return None
    return question.answer(span.text.strip(" .,!"), line)
