"""The local analyst's guess at what a name or a description stands for.

A linear model, fitted to examples, types a term by its meaning, and the words around it tip the
scales. Each distinct term is read once, by the small model that is loaded anyway.
"""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from distill.analysts.jobs.identify_entities import TYPES, IdentifyEntities, Term, Type, Types
from distill.analysts.local.identify_entities.examples import EXAMPLE_NAMES, EXAMPLE_NOUNS
from distill.models.encoders import Vectors
from distill.models.similarity import embed
from distill.text.english import lexicon
from distill.text.english.descriptions import is_person

RIDGE = 0.7
SURE_ENOUGH = 0.42
"""Below this score a name is taken for a thing, and a description for no entity."""


def _ends(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split())}) $", re.IGNORECASE)


_BEFORE: tuple[tuple[Type, float, re.Pattern[str]], ...] = (
    ("place", 0.25, _ends("in near around visit visited visiting")),
    ("place", 0.12, _ends("to from")),
    ("organisation", 0.15, _ends("at calling joined through")),
    ("person", 0.35, _ends("hi hey hello dear thanks I'm I’m am named met")),
    ("person", 0.7, re.compile(r"\bmy (?:\w+ )?name is $", re.IGNORECASE)),
    ("person", -0.4, _ends("a an the my your new old")),
    ("thing", 0.2, _ends("a an my your play playing played watch watched read reading take")),
    ("thing", 0.7, re.compile('["“]$')),
)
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


def guess_types(terms: Sequence[Term]) -> list[Type | None]:
    guesses = {term: _by_its_words(term.text) for term in terms}
    open_ = [term for term, guess in guesses.items() if not guess]
    vectors = embed([term.text.removeprefix("my ") for term in open_])
    guesses |= {term: _by_meaning(term, v) for term, v in zip(open_, vectors, strict=True)}
    return [guesses[term] for term in terms]


def _by_its_words(text: str) -> Type | None:
    words = [word.rstrip(".") for word in text.casefold().split()]
    if text.startswith("my "):
        return "person" if is_person(words[-1]) else None
    if words[0] in lexicon.TITLES or (len(words) > 1 and is_person(words[0])):
        return "person"
    ends = (words[-1], words[0]) if len(words) > 1 else ()
    return next((kind for word in ends for kind, heads in _HEADS.items() if word in heads), None)


def _by_meaning(term: Term, vector: Vectors) -> Type | None:
    is_name = not term.text.startswith("my ")
    kinds, weights = _classifier(is_name)
    scores = dict(zip(kinds, (np.append(vector, 1) @ weights).tolist(), strict=True))
    if is_name:
        for kind, weight, cue in _BEFORE:
            scores[kind] += weight if cue.search(term.before) else 0
        scores["person"] -= 0 if _could_be_personal(term.text) else 1
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= SURE_ENOUGH else "thing" if is_name else None


def _could_be_personal(name: str) -> bool:
    words = name.split()
    is_phrase = len(words) > 1 and all(map(lexicon.is_ordinary, words))
    if is_phrase and not lexicon.is_proper_noun(words[0]):
        return False
    return not ((words[0].isupper() and len(words[0]) > 2) or " of " in name)


@cache
def _classifier(of_names: bool) -> tuple[list[Type | None], Vectors]:
    """Ridge regression on the examples: their types, and a column of weights for each."""
    examples = EXAMPLE_NAMES if of_names else EXAMPLE_NOUNS
    texts = [" ".join(each.split()).split(", ") for each in examples.values()]
    vectors = embed([text for own in texts for text in own])
    rows = np.hstack([vectors, np.ones((len(vectors), 1), dtype=np.float32)])
    wanted = np.repeat(np.eye(len(texts)), [len(own) for own in texts], axis=0)
    weights = rows.T @ np.linalg.solve(rows @ rows.T + RIDGE * np.eye(len(rows)), wanted)
    return list(examples), weights.astype(np.float32)


def answer(job: IdentifyEntities) -> Types:
    guesses = list(enumerate(guess_types(job.terms), start=job.first))
    numbers = {each: [n for n, guess in guesses if guess == each] for each in TYPES}
    return Types(**numbers, synonyms=[])
