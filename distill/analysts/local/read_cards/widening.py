"""Making an English quote whole: a full clause, with its negation, its condition and its "it".

The model's edges are mostly right, but a card that loses one of these is false or useless.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from distill.analysts.local.read_cards.marking import Mark
from distill.text.english.clauses import (
    LINKS,
    is_fragment,
    is_question,
    points_elsewhere,
    rest_of_clause,
    start_of_clause,
    with_modifiers,
)
from distill.text.english.conditions import has_condition, opens_with_condition
from distill.text.english.grammar import is_imperative
from distill.text.english.words import is_content, is_negated, words
from distill.text.names import find_names
from distill.text.sentences import sentence_spans
from distill.text.stretch import Span

MAX_CHARACTERS = 260
"""A quote is not widened past this."""
WORDS_OF_A_NEGATION = 3
_LINK = rf"(?:{'|'.join(sorted(LINKS))})"
_LOOSE_ENDS = re.compile(rf"^(?:(?:and|but|so|because|especially),? )+|(?:,? {_LINK})+$", re.I)
_INSTEAD = re.compile(r", it['’]?s [^,;:?]{1,60}$")
"""What holds in place of a thing that is denied."""
_WITHIN_A_TITLE = re.compile(r"(?: \d{1,2})?: | & ")


def widened(marks: Sequence[Mark], text: str) -> Iterator[Mark]:
    """A claim that an earlier one has grown over is left out."""
    sentences, names = list(sentence_spans(text)), _names(text) if marks else []
    reached = 0
    for each, following in zip_longest(marks, marks[1:]):
        if each.span.end <= reached:
            continue
        own = [
            n
            for n, (start, end) in enumerate(sentences)
            if end > each.span.start and start < each.span.end
        ]
        around = Span(sentences[own[0]].start, sentences[own[-1]].end)
        free = Span(max(around.start, min(reached, each.span.start)), around.end)
        is_next = following and not _goes_on(each, following)
        room = Span(free.start, min(free.end, following.span.start)) if is_next else free
        start, end = _with_limits(
            _as_clause(_over(names, each.span), room, around, text), free, text
        )
        if points_elsewhere(text[start:end]) and each.label("context") != "leans":
            is_first_clause = not any(map(is_content, words(text[around.start : start])))
            earlier = sentences[max(0, own[0] - is_first_clause)].start
            start = earlier if end - earlier <= MAX_CHARACTERS else start
        quote = _LOOSE_ENDS.sub("", text[start:end].strip(" .!,;:")) or each.quote
        start, reached = text.index(quote, start), end
        parts = {
            label: _with_whole_names(said, start, text, names) for label, said in each.parts.items()
        }
        span = Span(start, start + len(quote))
        yield replace(each, quote=quote, span=span, parts=_tidied(parts, quote, each.label("kind")))


def _tidied(parts: dict[str, str], quote: str, kind: str) -> dict[str, str]:
    value, scope = parts.get("value"), parts.get("scope")
    if value and value in quote:
        left = quote.partition(value)[0]
        is_bare_order = kind == "choice" and len(words(left)) == 1 and is_content(left.strip())
        is_bare_order = is_bare_order and not is_imperative(f"{left}the {value}")
        parts = parts | {"value": left + value if is_bare_order else with_modifiers(left, value)}
    if scope and not is_content(scope.split()[0]) and not scope.startswith("I "):
        parts = parts | {"scope": scope[0].lower() + scope[1:]}
    return parts


def _goes_on(first: Mark, second: Mark) -> bool:
    """As "and puzzles" goes on from "I hate quizzes"."""
    return is_fragment(second.quote) and (
        first.label("kind") == second.label("kind") or second.worth < first.worth / 2
    )


def _names(text: str) -> list[Span]:
    """A title and its subtitle are one."""
    found: list[Span] = []
    for _, span in find_names(text):
        is_joined = found and _WITHIN_A_TITLE.fullmatch(text, found[-1].end, span.start)
        found.append(Span(found.pop().start, span.end) if is_joined else span)
    return found


def _over(names: Sequence[Span], span: Span) -> Span:
    touched = [span, *(each for each in names if each.start < span.end and span.start < each.end)]
    return Span(min(each.start for each in touched), max(each.end for each in touched))


def _with_whole_names(part: str, after: int, text: str, names: Sequence[Span]) -> str:
    at = text.find(part, after)
    return part if at < 0 else text[slice(*_over(names, Span(at, at + len(part))))]


def _as_clause(span: Span, sentence: Span, around: Span, text: str) -> Span:
    """`sentence` is what other claims leave of the sentences `around` it."""
    quote, right = text[slice(*span)], text[span.end : sentence.end]
    is_asked = is_question(text[slice(*around)]) and is_fragment(quote)
    before = "" if is_asked else start_of_clause(text[sentence.start : span.start], quote)
    is_punctuated = text[around.start].isupper() and text[around.end - 1] in ".!?"
    after = rest_of_clause(quote, right, is_punctuated)
    whole = Span(span.start - len(before), span.end + len(after))
    return whole if whole.end - whole.start <= MAX_CHARACTERS else span


def _with_limits(span: Span, sentence: Span, text: str) -> Span:
    start, end = span
    left, right = text[sentence.start : start], text[end : sentence.end]
    lead = " ".join(re.split(r"[,;:]", left)[-1].split(" ")[-WORDS_OF_A_NEGATION - 1 :])
    fits = sentence.end - sentence.start <= MAX_CHARACTERS
    if fits and opens_with_condition(left):
        start -= len(left)
    elif is_negated(lead) or has_condition(lead):
        start -= len(lead.lstrip())
    quote = text[start:end]
    is_limited = opens_with_condition(quote) or has_condition(" ".join([quote, *words(right)[:2]]))
    if is_negated(quote) and (instead := _INSTEAD.match(right)):
        end += instead.end()
    elif is_limited:
        is_asked = right.endswith("?") or not fits
        end += len(re.split(r"[,;:?]", right)[0]) if is_asked else len(right)
    return Span(start, end)
