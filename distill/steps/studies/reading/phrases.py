"""Reading a field whose values are open: find the phrases that could answer, and weigh them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from distill import lexicon
from distill.models.local.answering import find_answers, rate_spans
from distill.models.local.entailment import entailment_odds
from distill.serve.words import terms
from distill.steps.studies.reading.excerpt import after_repairs, has_doubt, transcript
from distill.steps.studies.reading.questions import Answer, Line, Question

MAX_WEIGHED = 5
MAX_WORDS = 4
SURE_MARGIN = 2.0
SURE = 4.0
MIN_ODDS = 0.0
SPAN_WEIGHT = 0.15
"""The answering model proposes well and judges badly, so it only settles close calls."""

_WORD = re.compile(r"[^\W_][\w'’&/+-]*")
_FREE_FORM = re.compile(r"\b(?:why|how)\b", re.IGNORECASE)
_VAGUE = lexicon.word_set("thing things stuff place name time way kind sort bit lot")
_PADDING = lexicon.word_set("""
    old big large small little huge tiny nice lovely ancient usual last next single whole
""")


class Phrase(NamedTuple):
    text: str
    line: Line


def read_phrase(question: Question, lines: Sequence[Line], about: str) -> Answer | None:
    if _FREE_FORM.match(question.text):
        return _read_clause(question, lines)
    given = set(terms(f"{about} {question.text}"))
    told = [each for each in lines if each.role == "user" or not each.text.endswith("?")]
    phrases = [Phrase(text, line) for line in told for text in noun_phrases(line.text)]
    # What only repeats the study's own words, such as "the item", answers nothing.
    phrases = [each for each in phrases if not given.intersection(terms(each.text)[-1:])]
    if not phrases:
        return None
    text = transcript(lines)
    starts = [text.find(p.line.text) + p.line.text.find(p.text) for p in phrases]
    spans = [(start, start + len(p.text)) for start, p in zip(starts, phrases, strict=True)]
    ratings = np.array(rate_spans(question.text, text, spans))
    ratings -= [4 * (p.line.role != "user") + 8 * bool(given & set(terms(p.text))) for p in phrases]
    ranked: dict[str, int] = {}
    for place in np.argsort(-ratings, kind="stable").tolist():
        ranked.setdefault(phrases[place].text.casefold(), place)
    places = list(ranked.values())[:MAX_WEIGHED]
    premise = transcript(after_repairs(lines, [phrases[each].text for each in places]))
    claims = [question.answered(phrases[each].text) for each in places]
    odds = entailment_odds(premise, claims[:1])
    lead = ratings[places[0]] - max(ratings[places[1:]], default=-np.inf)
    if odds[0] < SURE or lead < SURE or has_doubt([each for each in told if each.role == "user"]):
        odds += entailment_odds(premise, claims[1:])
    weighed = np.array(odds) + SPAN_WEIGHT * (ratings[places[: len(odds)]] - ratings.max())
    best = phrases[places[int(weighed.argmax())]]
    return question.answer(best.text, best.line) if weighed.max() > MIN_ODDS else None


def noun_phrases(sentence: str) -> Iterator[str]:
    """Runs of words that could name a thing, each an exact part of the sentence."""
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(sentence):
        if run and (
            sentence[run[-1].end() : word.start()] != " " or _ends_run(run[-1][0], word[0])
        ):
            yield from _trimmed(run, sentence)
            run = []
        if not _is_filler(word[0], is_first=word.start() == 0):
            run.append(word)
    yield from _trimmed(run, sentence)


def _read_clause(question: Question, lines: Sequence[Line]) -> Answer | None:
    text = transcript(lines)
    [span] = find_answers([(question.text, text)])
    line = next((each for each in lines if span.text and span.text in each.text), None)
    if line is None or entailment_odds(text, [question.answered(span.text)])[0] < SURE_MARGIN:
        return None
    return question.answer(span.text.strip(" .,!"), line)


def _is_filler(word: str, *, is_first: bool) -> bool:
    if word.isupper() and len(word) > 1 and word != "OK" and word.isalpha():
        return False  # "IT", "US"
    lower = lexicon.plain(word)
    is_padding = lower in _PADDING and (word.islower() or is_first)
    return is_padding or lexicon.is_small_word(word) or lower.endswith("'s") or lower in _VAGUE


def _ends_run(last: str, word: str) -> bool:
    """A verb after a noun starts something else: "a piano | blocking the hall"."""
    if word[0].isupper():
        return last.islower() or _is_verb(last)
    return _is_verb(word) or (_is_verb(last) and not last.endswith(("ing", "ed")))


def _is_verb(word: str) -> bool:
    classes = lexicon.word_classes(word)
    return "VERB" in classes and ("NOUN" not in classes or word.endswith("ing"))


def _trimmed(run: list[re.Match[str]], sentence: str) -> Iterator[str]:
    while run and lexicon.word_classes(run[-1][0]) == {"ADV"}:
        run = run[:-1]
    if run and not (len(run) == 1 and lexicon.word_classes(run[0][0]) == {"VERB"}):
        yield sentence[run[-MAX_WORDS:][0].start() : run[-1].end()]
