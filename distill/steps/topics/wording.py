"""The wording that tells a shared topic from the others, and that several users have in common."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from distill.steps.topics.tree import Leaf
from distill.text.english import lexicon
from distill.text.english.concepts import WORD, concept_of, is_unspaced
from distill.text.english.phrases import NEGATION, PARTICLES, common_phrases
from distill.text.english.titles import Subject, stems_of, subjects_of

BACKGROUND_LEAVES = 2000
MAX_LEAVES_READ = 300
PHRASES = 10
MAX_ACRONYM_LETTERS = 4
REPEAT_FACTOR = 0.2
"""What is left of a word's worth once a phrase has used it."""


class Wording:
    def __init__(self, everything: Sequence[Leaf], min_users: int) -> None:
        self._everything, self._min_users = everything, min_users

    def sample(self, leaves: Sequence[Leaf]) -> list[Leaf]:
        """Those of a topic's leaves that are read."""
        return _spread_over_users(leaves, max(MAX_LEAVES_READ, self._min_users))

    def subjects(self, read: Sequence[Leaf]) -> list[Subject]:
        """What may go into a title. Enough users used each, and no word in it could be a name."""
        found = subjects_of([(leaf.owner, leaf.text) for leaf in read], self._min_users)
        return [each for each in found if not any(map(could_be_name, WORD.findall(each.text)))]

    def phrases(self, read: Sequence[Leaf]) -> tuple[str, ...]:
        """The most telling first. Enough users used each, and no word in it could be a name."""
        worths = {
            concept: share * math.log1p(share / self._background.get(concept, share / 10))
            for concept, share in _shares(read).items()
        }
        voiced = ((leaf.owner, leaf.text) for leaf in read)
        left = {
            phrase.text: (phrase.voices**0.25 * _fluency(words), stems_of(phrase.text))
            for phrase in common_phrases(voiced, self._min_users, clauses=True)
            if not any(map(could_be_name, words := WORD.findall(phrase.text)))
        }

        def gain(text: str) -> float:
            fluency, own = left[text]
            return float(fluency * math.fsum(worths.get(concept, 0) for concept in own))

        chosen: list[str] = []
        while left and len(chosen) < PHRASES:
            chosen.append(max(left, key=gain))
            _, used = left[chosen[-1]]
            worths |= {concept: worths.get(concept, 0) * REPEAT_FACTOR for concept in used}
            left = {text: each for text, each in left.items() if not each[1] <= used}
        return tuple(chosen)

    @cached_property
    def _background(self) -> dict[str, float]:
        return _shares(self._everything[:: math.ceil(len(self._everything) / BACKGROUND_LEAVES)])


def _fluency(words: Sequence[str]) -> float:
    """A few words say what one word only hints at, and a negation turns the sense around."""
    telling = sum(bool(concept_of(word)) or word in PARTICLES for word in words)
    classes = lexicon.word_classes(words[0])
    signs = (
        (1.25, any(NEGATION.fullmatch(word) for word in words)),
        (1.1, words[0].casefold() == "how"),
        (0.6, len(words) == 1 and classes and "NOUN" not in classes),
    )
    fluency = min(telling, 3) ** 0.4 * 0.96 ** len(words)
    return float(fluency * math.prod(factor for factor, present in signs if present))


def _spread_over_users(leaves: Sequence[Leaf], count: int) -> list[Leaf]:
    """An even sample, in which one busy user cannot crowd out the others."""
    stride, seen = math.ceil(len(leaves) / count), Counter[str]()
    ranks = []
    for at, leaf in enumerate(leaves):
        ranks.append((seen[leaf.owner], at % stride, at))
        seen[leaf.owner] += 1
    return [leaves[at] for *_, at in sorted(ranks)[:count]]


def _shares(leaves: Sequence[Leaf]) -> dict[str, float]:
    counts = Counter(concept for leaf in leaves for concept in stems_of(leaf.text))
    return {concept: count / len(leaves) for concept, count in counts.items()}


def could_be_name(word: str) -> bool:
    """Many users can have met the same Sarah. A brand that the dictionary lacks goes with her."""
    word = word.removesuffix("'s").removesuffix("’s")
    if is_unspaced(word) or lexicon.is_capitalised_by_rule(word) or not concept_of(word):
        return False
    is_acronym = word.isupper() and len(word) <= MAX_ACRONYM_LETTERS
    if lexicon.is_proper_noun(word):
        return (word[0].isupper() and not is_acronym) or not lexicon.is_ordinary(word)
    return word[0].isupper() and not is_acronym and not lexicon.is_ordinary(word)
