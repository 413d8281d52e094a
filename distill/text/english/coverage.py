"""Choosing the few sentences that cover most of what a text is about.

Each concept is worth more the more sources mention it, and sentences are taken by the worth per
word of the concepts that they add. So the second sentence is about something other than the first,
and the choice covers the whole text, not only its centre.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from distill.text.english import lexicon
from distill.text.english.concepts import concepts

MAX_CANDIDATES = 2000
WORTHWHILE_GAIN = 0.25
"""That of a plain sentence with three new concepts."""
SOURCES_A_TITLE = 4
OVERHEAD_WORDS = 8
"""What any sentence costs beside its own words. It keeps fragments from winning."""


@dataclass(frozen=True, slots=True)
class Candidate:
    source: int
    words: int
    concepts: dict[str, str]
    salience: float
    """How likely a sentence of this form is to be worth knowing."""


C = TypeVar("C", bound=Candidate)


def best_covering(
    candidates: Sequence[C], max_words: int, titles: Iterable[str] = (), *, fill: bool = False
) -> list[C]:
    """At most `max_words` of them, or one if none is that short. The best comes first.

    With `fill`, one that adds little is still taken while there is room.
    """
    worths = _worths(candidates, titles)

    def gain(each: Candidate) -> float:
        added = sum(worths[concept] for concept in each.concepts)
        return float(each.salience * added / (each.words + OVERHEAD_WORDS) ** 0.8)

    left = sorted(candidates, key=gain, reverse=True)[:MAX_CANDIDATES]
    chosen, room = left[:1], max_words
    floor = min(0.12 * gain(left[0]), WORTHWHILE_GAIN) if left and not fill else 0
    while chosen:
        room -= chosen[-1].words
        worths |= dict.fromkeys(chosen[-1].concepts, 0.0)
        left = [each for each in left if each.words <= room and gain(each) > floor]
        if not left:
            break
        chosen.append(max(left, key=gain))
    return chosen


def _worths(candidates: Sequence[Candidate], titles: Iterable[str]) -> dict[str, float]:
    places = {(concept, each.source) for each in candidates for concept in each.concepts}
    spread = Counter(concept for concept, _ in places)
    for title in titles:
        spread.update(dict.fromkeys(concepts(title), SOURCES_A_TITLE))
    weights: dict[str, float] = {}
    for each in candidates:
        for concept, word in each.concepts.items():
            weights[concept] = min(weights.get(concept, math.inf), _weight(word))
    return {concept: weight * spread[concept] ** 0.6 for concept, weight in weights.items()}


def _weight(word: str) -> float:
    """Names and numbers are what a summary must keep; adjectives are what it can lose."""
    classes = lexicon.word_classes(word)
    if any(map(str.isdigit, word)) or (word[0].isupper() and not classes):
        return 1.6
    if not classes or "NOUN" in classes:
        return 0.7 if "ADJ" in classes else 1.0
    return 0.6 if "VERB" in classes else 0.35
