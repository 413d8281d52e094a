"""Running the fine-tuned model: which words of a text are worth remembering, and as what."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distill.analysts.local.read_cards.edges import Joint, WordOdds, proposed_claims
from distill.analysts.local.read_cards.labels import HEADS, OF_A_SPAN, columns
from distill.model_names import CARD_MODEL
from distill.models.onnx.cache import load_model
from distill.text.english.clauses import LINKS
from distill.text.english.concepts import is_unspaced
from distill.text.sentences import sentence_spans
from distill.text.stretch import Span
from distill.text.tokens import cut_to_fit

MAX_TOKENS = 224
WINDOW_TOKENS = 60
MAX_SENTENCE_TOKENS = 100
BEFORE_CHARACTERS = 130
MIN_ODDS_IN_THE_TURN_BEFORE = 0.7
WEIGHT_OF_NO_VALUE = 0.25
"""Inside a claim, where a value that is cut short does more harm than one word too many."""
WEIGHT_OF_A_SECOND_READING = 0.4
CANNED_CHARACTERS, REMEMBERED = 400, 2000
"""A desk says the same to everybody, so the readings of the latest short texts are kept."""
_PUNCTUATION = ".,;:!?…\n，。；：！？、"
_JOINING = frozenset(_PUNCTUATION + "()–—")

Shares = NDArray[np.float32]
Odds = dict[str, float]


class Window(NamedTuple):
    role: str
    """user, friend or assistant."""
    before: str
    """The end of the other party's turn."""
    text: str

    def as_input(self) -> tuple[str, str]:
        return f"{self.role}: {self.before[-BEFORE_CHARACTERS:]}".strip(), self.text


class Part(NamedTuple):
    label: str
    """value, attribute, scope, relationship or name."""
    text: str
    span: Span
    odds: float


@dataclass(frozen=True)
class Mark:
    """One claim, as the model sees it."""

    quote: str
    span: Span
    worth: float
    """How likely its words are to be worth remembering, on average."""
    odds: dict[str, Odds]
    """By head."""
    parts: dict[str, str]
    """The longest of each label."""

    def label(self, head: str) -> str:
        return likeliest(self.odds[head])

    def is_sure_of(self, head: str, least: float) -> bool:
        return max(self.odds[head].values()) >= least


class Marked(NamedTuple):
    marks: list[Mark]
    passed_over: list[Mark]
    """The sentences that hold no claim, labelled as if each were one."""
    parts: list[Part]
    """Those outside any claim too."""
    asked_about: dict[str, str]
    """The attribute or the value that the turn before names, for a claim that leans on it."""


class _Word(NamedTuple):
    span: Span
    shares: Shares
    """A row for each of its tokens."""
    worth: float


def mark(window: Window, least_worth: float = 0.35) -> Marked:
    """A message of any length, read once. Claims are proposed from about `least_worth` up."""
    may_be_canned = len(window.text) <= CANNED_CHARACTERS
    return (_remembered_marks if may_be_canned else _marks)(window, least_worth)


def _marks(window: Window, least_worth: float) -> Marked:
    text = window.text
    spans = list(cut_to_fit(text, WINDOW_TOKENS, longest_sentence=MAX_SENTENCE_TOKENS))
    windows = [
        Window(window.role, "" if number else window.before, text[start:end])
        for number, (start, end) in enumerate(spans)
    ]
    outputs = _run([each.as_input() for each in windows])
    words = [
        word
        for span, output in zip(spans, outputs, strict=True)
        for word in _words(text, span.start, 1, *output)
    ]
    joints = list(_joints(text, words))
    begins = [_odds("span", word.shares[:1])["begins"] for word in words]
    odds = [
        WordOdds(joint, first, max(0.0, word.worth - first))
        for word, joint, first in zip(words, joints, begins, strict=True)
    ]
    opening = windows[0].as_input()[0]
    named = _parts(opening, list(_words(opening, 0, 0, *outputs[0])))
    claims = proposed_claims(odds, least_worth)
    taken = {at for own in claims for at in own}
    starts = [at for at, joint in enumerate(joints) if joint is Joint.SENTENCE]
    others = (range(*each) for each in pairwise([*starts, len(words)]))
    return Marked(
        [_mark(text, words[own.start : own.stop]) for own in claims],
        [_mark(text, words[own.start : own.stop]) for own in others if taken.isdisjoint(own)],
        list(_parts(text, words)),
        _longest([each for each in named if each.odds >= MIN_ODDS_IN_THE_TURN_BEFORE]),
    )


_remembered_marks = lru_cache(REMEMBERED)(_marks)


@lru_cache(REMEMBERED)
def _alone(role: str, quote: str) -> dict[str, Odds]:
    """By head. Empty if the quote has no tokens."""
    [(encoding, shares)] = _run([Window(role, "", quote).as_input()])
    own = shares[np.array(encoding.sequence_ids) == 1]
    return {head: _odds(head, own) for head in ("kind", "subject", "span") if len(own)}


def read_again(role: str, mark: Mark) -> Mark:
    """With a second opinion: the model's, of the quote with nothing around it, as on a card."""
    if not (second_odds := _alone(role, mark.quote)):
        return mark

    def mixed(first: float, second: float) -> float:
        return first + WEIGHT_OF_A_SECOND_READING * (second - first)

    odds = {
        head: {label: mixed(mark.odds[head][label], p) for label, p in second_odds[head].items()}
        for head in ("kind", "subject")
    }
    worth = mixed(mark.worth, 1 - second_odds["span"]["outside"])
    return replace(mark, worth=worth, odds=mark.odds | odds)


def label_whole(head: str, texts: Sequence[str]) -> list[Odds]:
    """For texts that are known to be worth remembering."""
    return _of_second_texts(head, [Window("user", "", text).as_input() for text in texts])


def pair_input(earlier: str, later: str) -> tuple[str, str]:
    return f"earlier: {earlier}", later


def relate(pairs: Sequence[tuple[str, str]]) -> list[Odds]:
    """How the second claim of each pair bears on the first."""
    return _of_second_texts("relation", [pair_input(*each) for each in pairs])


def _of_second_texts(head: str, inputs: Sequence[tuple[str, str]]) -> list[Odds]:
    return [_odds(head, shares[np.array(each.sequence_ids) == 1]) for each, shares in _run(inputs)]


def likeliest(odds: Odds) -> str:
    return max(odds, key=odds.__getitem__)


def _run(inputs: Sequence[tuple[str, str]]) -> list[tuple[Any, Shares]]:
    if not inputs:
        return []
    model = load_model(CARD_MODEL, "tokens", MAX_TOKENS)
    encodings = [model.tokenize(*each) for each in inputs]
    return list(zip(encodings, map(_as_shares, model.run(encodings)), strict=True))


def _as_shares(logits: Shares) -> Shares:
    weights: Shares = np.exp(logits - logits.max(axis=1, keepdims=True))
    for head in HEADS:
        weights[:, columns(head)] /= weights[:, columns(head)].sum(axis=1, keepdims=True)
    return weights


def _odds(head: str, shares: Shares) -> Odds:
    """The mean over some tokens. Most words are one token, and NumPy's mean is slow to start."""
    own = shares[:, columns(head)]
    mean = own[0] if len(own) == 1 else own.mean(axis=0)
    return dict(zip(HEADS[head], mean.tolist(), strict=True))


def _words(text: str, offset: int, side: int, encoding: Any, shares: Shares) -> Iterator[_Word]:
    """The tokens of one side of a window, joined into words. Punctuation has no say."""
    found: list[tuple[Span, list[int]]] = []
    for row, (own_side, edges) in enumerate(
        zip(encoding.sequence_ids, encoding.offsets, strict=True)
    ):
        start, end = (offset + at for at in edges)
        if own_side != side or not (token := text[start:end].lstrip()):
            continue
        start, rows = end - len(token), [row] if any(map(str.isalnum, token)) else []
        is_apart = rows and (is_unspaced(token[0]) or text[start - 1] in "–—…，。；：！？、")
        if found and start <= found[-1][0].end and not (is_apart and found[-1][1]):
            span, earlier = found.pop()
            start, rows = span.start, earlier + rows
        found.append((Span(start, end), rows))
    words = ((span, shares[rows]) for span, rows in found if rows)
    return (_Word(span, own, 1 - _odds("span", own)["outside"]) for span, own in words)


def _joints(text: str, words: Sequence[_Word]) -> Iterator[Joint]:
    sentence_starts = iter([*(span.start for span in sentence_spans(text)), len(text) + 1])
    following, end = next(sentence_starts), 0
    is_link = [text[slice(*word.span)].lower() in LINKS for word in words]
    for number, word in enumerate(words):
        between = text[max(0, end - 1) : word.span.start + 1]
        if word.span.start >= following:
            following = next(each for each in sentence_starts if each > word.span.start)
            yield Joint.SENTENCE
        elif _JOINING.intersection(between) or " - " in between:
            yield Joint.PUNCTUATION
        elif is_link[number] or is_link[number - 1]:
            yield Joint.LINK
        else:
            yield Joint.SPACE if word.span.start > end else Joint.NOTHING
        end = word.span.end


def _mark(text: str, words: Sequence[_Word]) -> Mark:
    start = words[0].span.start
    quote = text[start : words[-1].span.end].rstrip(_PUNCTUATION + "–—")
    if quote.count("(") != quote.count(")"):
        start, quote = start + quote.startswith("("), quote.removeprefix("(").removesuffix(")")
    shares = np.vstack([word.shares for word in words])
    return Mark(
        quote=quote,
        span=Span(start, start + len(quote)),
        worth=float(np.mean([word.worth for word in words])),
        odds={head: _odds(head, shares) for head in OF_A_SPAN},
        parts=_longest(list(_parts(text, words, WEIGHT_OF_NO_VALUE))),
    )


def _parts(text: str, words: Sequence[_Word], weight_of_no_value: float = 1) -> Iterator[Part]:
    def likeliest_part(odds: Odds) -> str:
        label = likeliest(odds)
        return (
            "value"
            if label == "none" and odds["value"] > odds[label] * weight_of_no_value
            else label
        )

    read = [(word, _odds("part", word.shares[:1])) for word in words]
    for label, group in groupby(read, key=lambda each: likeliest_part(each[1])):
        own, odds = zip(*group, strict=True)
        span = Span(own[0].span.start, own[-1].span.end)
        said = text[span.start : span.end].strip(_PUNCTUATION + '"“”()¿¡')
        if label in ("relationship", "name"):
            said = said.replace("’", "'").removesuffix("'s")
        if label != "none" and said:
            yield Part(label, said, span, float(np.mean([each[label] for each in odds])))


def _longest(parts: Sequence[Part]) -> dict[str, str]:
    return {each.label: each.text for each in sorted(parts, key=lambda each: len(each.text))}
