"""The local analyst's guess at what a name or a description stands for.

Linear models, fitted to examples, type a term by its own meaning and by that of the words around
it. Each distinct term is read once, by the small model that is loaded anyway.
"""

import re
from functools import cache

import numpy as np

from distill.analysts.jobs.identify_entities import TYPES, IdentifyEntities, Term, Type, Types
from distill.analysts.local.identify_entities.examples import (
    EXAMPLE_CONTEXTS,
    EXAMPLE_NAMES,
    EXAMPLE_NOUNS,
)
from distill.models.encoders import Vectors
from distill.models.similarity import embed, embed_examples
from distill.text.english import lexicon, privacy
from distill.text.english.descriptions import is_person

RIDGE = 0.7
SURE_ENOUGH = 0.42
"""Below this score a description is taken for no entity."""
CONTEXT_SHARE = 0.4
"""Of a name's score, the part that comes from the words around it."""

_AFTER_ARTICLE = re.compile(r"\b(?:an?|the) $", re.IGNORECASE)
_BEFORE_VERSION = re.compile(r" v?\d+\.\d")
_HEADS: dict[Type, frozenset[str]] = {
    "place": lexicon.word_set("""
        airport ave avenue bay beach boulevard bridge canyon city county drive island lake lane
        mountains park rd river road square station street valley
    """),
    "organisation": lexicon.word_set("""
        academy agency air airlines airways association bank cafe clinic club co college company
        corp council department financial foundation group hospital hotel inc inn institute
        insurance llc ltd mutual pharmacy restaurant school services tours university
    """),
}


class _Classifier:
    """Ridge regression from the vectors of examples to their types."""

    def __init__(self, examples: dict[Type | None, str]) -> None:
        self._kinds = list(examples)
        texts = [" ".join(each.split()).split(", ") for each in examples.values()]
        rows = self._rows(embed_examples([text for own in texts for text in own]))
        wanted = np.repeat(np.eye(len(texts)), [len(own) for own in texts], axis=0)
        self._weights = rows.T @ np.linalg.solve(rows @ rows.T + RIDGE * np.eye(len(rows)), wanted)

    def scores(self, text: str) -> dict[Type | None, float]:
        """They add up to about 1."""
        scores = self._rows(embed([text]))[0] @ self._weights
        return dict(zip(self._kinds, scores.tolist(), strict=True))

    @staticmethod
    def _rows(vectors: Vectors) -> Vectors:
        return np.hstack([vectors, np.ones((len(vectors), 1), dtype=np.float32)])


@cache
def _classifiers() -> tuple[_Classifier, _Classifier, _Classifier]:
    return _Classifier(EXAMPLE_NAMES), _Classifier(EXAMPLE_CONTEXTS), _Classifier(EXAMPLE_NOUNS)


def guess_type(term: Term) -> Type | None:
    if term.text.startswith("my "):
        return _of_noun(term.text.split()[-1])
    return _by_its_shape(term) or _by_meaning(term)


def _of_noun(noun: str) -> Type | None:
    """The last noun alone says what a thing is: a "dog bed" is no animal."""
    if is_person(noun.casefold()):
        return "person"
    scores = _classifiers()[2].scores(noun)
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= SURE_ENOUGH else None


def _by_its_shape(term: Term) -> Type | None:
    words = [word.rstrip(".") for word in term.text.casefold().split()]
    if words[0] in lexicon.TITLES or (len(words) > 1 and is_person(words[0])):
        return "person"
    introduced = privacy.names_in_speech(f"{term.before}{term.text}{term.after}")
    if set(term.text.split()) <= set(introduced) and _could_be_personal(term):
        return "person"
    if term.before.endswith(('"', "“")) or _BEFORE_VERSION.match(term.after):
        return "thing"
    ends = (words[-1], words[0]) if len(words) > 1 else ()
    return next((kind for word in ends for kind, heads in _HEADS.items() if word in heads), None)


def _by_meaning(term: Term) -> Type | None:
    of_names, of_contexts, _ = _classifiers()
    own, around = of_names.scores(term.text), of_contexts.scores(f"{term.before}X{term.after}")
    scores = {kind: (1 - CONTEXT_SHARE) * own[kind] + CONTEXT_SHARE * around[kind] for kind in own}
    if not _could_be_personal(term):
        del scores["person"]
    return max(scores, key=scores.__getitem__)


def _could_be_personal(term: Term) -> bool:
    words = term.text.split()
    is_phrase = len(words) > 1 and all(map(lexicon.is_ordinary, words))
    if is_phrase and not lexicon.is_proper_noun(words[0]):
        return False
    if _AFTER_ARTICLE.search(term.before) or any(map(str.isdigit, term.text)):
        return False
    return not ((words[0].isupper() and len(words[0]) > 2) or " of " in term.text)


def answer(job: IdentifyEntities) -> Types:
    guesses = list(enumerate(map(guess_type, job.terms), start=job.first))
    numbers = {each: [n for n, guess in guesses if guess == each] for each in TYPES}
    return Types(**numbers, synonyms=[])
