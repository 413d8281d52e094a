"""Running the fine-tuned model: which words of a text are worth remembering, and as what."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distill.analysts.local.read_cards.labels import HEADS, OF_A_SPAN, columns
from distill.model_names import CARD_MODEL
from distill.models.onnx.cache import load_model
from distill.text.english.concepts import is_unspaced
from distill.text.stretch import Span
from distill.text.tokens import cut_to_fit

MAX_TOKENS = 192
WINDOW_TOKENS = 56
BEFORE_CHARACTERS = 130
_CLAUSE_MARKS = ".,;:!?…\n，。；：！？"

Logits = NDArray[np.float32]
Odds = dict[str, float]


class Window(NamedTuple):
    role: str
    """user, friend or assistant."""
    before: str
    """The end of the other party's turn."""
    text: str

    def as_input(self) -> tuple[str, str]:
        return f"{self.role}: {self.before[-BEFORE_CHARACTERS:]}".strip(), self.text


class _Word(NamedTuple):
    span: Span
    logits: Logits
    """A row for each of its tokens."""
    worth: float


@dataclass(frozen=True)
class Opinion:
    """The model's view of a clause or a sentence."""

    worth: float
    """How likely its words are to be worth remembering, on average."""
    peak: float
    """The same for its best three words in a row."""
    odds: dict[str, Odds]
    """By head."""
    parts: dict[str, str]
    """The longest value, scope, relationship and so on that it holds."""

    def label(self, head: str) -> str:
        return likeliest(self.odds[head])

    def is_sure_of(self, head: str, least: float) -> bool:
        return max(self.odds[head].values()) >= least


class MarkedText:
    """A message, read once in windows. The model is asked about whole clauses of it.

    The edges of its own spans are not good enough to quote by: they can drop a condition.
    """

    def __init__(self, role: str, before: str, text: str) -> None:
        spans = list(cut_to_fit(text, WINDOW_TOKENS))
        outputs = _run([Window(role, before, text[start:end]).as_input() for start, end in spans])
        self.text = text
        self._words = [
            word
            for span, output in zip(spans, outputs, strict=True)
            for word in _words(text, span.start, *output)
        ]

    def opinion_of(self, quote: str) -> Opinion | None:
        start = self.text.find(quote)
        words = [w for w in self._words if w.span.end > start and w.span.start < start + len(quote)]
        if start < 0 or not words:
            return None
        worths = [word.worth for word in words]
        telling = np.vstack([word.logits for word in words if word.worth >= max(worths) / 2])
        return Opinion(
            worth=float(np.mean(worths)),
            peak=max(float(np.mean(worths[at : at + 3])) for at in range(max(1, len(words) - 2))),
            odds={head: _odds(head, telling) for head in OF_A_SPAN},
            parts=dict(sorted(self._parts(words), key=lambda part: len(part[1]))),
        )

    def _parts(self, words: Sequence[_Word]) -> Iterator[tuple[str, str]]:
        for label, group in groupby(words, key=lambda w: likeliest(_odds("part", w.logits[:1]))):
            own = list(group)
            said = self.text[own[0].span.start : own[-1].span.end].strip(_CLAUSE_MARKS + '"“”()')
            if label != "none" and said:
                yield label, said


def label_whole(head: str, texts: Sequence[str]) -> list[Odds]:
    """For texts that are known to be worth remembering."""
    outputs = _run([Window("user", "", text).as_input() for text in texts])
    return [_odds(head, logits[np.array(each.sequence_ids) == 1]) for each, logits in outputs]


def pair_input(earlier: str, later: str) -> tuple[str, str]:
    return f"earlier: {earlier}", later


def relate(pairs: Sequence[tuple[str, str]]) -> list[Odds]:
    """How the second claim of each pair bears on the first."""
    return [_odds("relation", logits[:1]) for _, logits in _run([pair_input(*p) for p in pairs])]


def likeliest(odds: Odds) -> str:
    return max(odds, key=odds.__getitem__)


def _run(inputs: Sequence[tuple[str, str]]) -> list[tuple[Any, Logits]]:
    if not inputs:
        return []
    model = load_model(CARD_MODEL, "tokens", MAX_TOKENS)
    encodings = [model.tokenize(*each) for each in inputs]
    return list(zip(encodings, model.run(encodings), strict=True))


def _odds(head: str, logits: Logits) -> Odds:
    """The mean over some tokens."""
    own = logits[:, columns(head)]
    weights = np.exp(own - own.max(axis=1, keepdims=True))
    shares = (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)
    return dict(zip(HEADS[head], shares.round(3).tolist(), strict=True))


def _words(text: str, offset: int, encoding: Any, logits: Logits) -> Iterator[_Word]:
    """A window's tokens, joined into words."""
    found: list[tuple[Span, list[int]]] = []
    for row, side in enumerate(encoding.sequence_ids):
        start, end = (offset + at for at in encoding.offsets[row])
        if side != 1 or not text[start:end].strip():
            continue
        start = end - len(text[start:end].lstrip())
        is_apart = is_unspaced(text[start]) or is_unspaced(text[start - 1])
        if found and start <= found[-1][0].end and not is_apart:
            span, rows = found.pop()
            found.append((Span(span.start, end), [*rows, row]))
        else:
            found.append((Span(start, end), [row]))
    for span, rows in found:
        yield _Word(span, logits[rows], 1 - _odds("span", logits[rows])["outside"])
