"""The options that a conversation gives for a question, and what speaks for each.

A few features know English, such as a verdict or a denial. They only add evidence to the others.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from distill.analysts.jobs.read_case import Question
from distill.analysts.local.read_case.acts import DONE, REFUSED, acts_of
from distill.analysts.local.read_case.excerpt import tokens
from distill.analysts.local.read_case.taught.ranker import (
    Features,
    Option,
    Options,
    bag,
    dense,
    named,
)
from distill.analysts.local.read_case.taught.talk import Talk
from distill.analysts.local.read_case.verdicts import verdicts_in
from distill.conditions import plain
from distill.models.encoders import Vectors
from distill.text.amounts import find_quantities
from distill.text.english.language import is_foreign
from distill.text.english.lexicon import is_small_word
from distill.text.english.questions import fit_of_preposition
from distill.text.english.refusals import refusal_among
from distill.text.english.words import is_negated
from distill.wording import spell_number

PRIORS = {
    "like about": 3.0,
    "like value": 4.0,
    "relevant": 1.0,
    "named by user": 3.0,
    "last verdict": 3.0,
    "replaced": -1.0,
    "preposition": 1.0,
    "denial": 1.0,
    "shape ['A']": 1.0,
    "shape ['A', 'a']": -1.0,
}
"""What holds before there is any label. Likenesses count in steps of a quarter."""
PER_LIKENESS = 4.0
EVEN_LIKENESS = 0.4
ATTENTION = 15.0
"""How sharply the sentences that are nearest to a question stand out from the rest."""
WINDOW = 4
MIN_VERDICT_CHANCE = 0.5
IS_CASE = "yes"


@dataclass(frozen=True)
class Field:
    question: Question
    vector: Vectors
    categories: Mapping[str, Vectors]
    """The values that may hold without being named."""
    max_words: int
    """Of an open value. None is looked for at nought."""


class Mention(NamedTuple):
    value: str
    place: int
    first: int
    end: int
    """In the words of its sentence."""


def case_options(talk: Talk, descriptions: Vectors) -> Options:
    near = (talk.vectors @ descriptions.T).max(axis=1)
    features = [
        named({"case": 1, "like about": PER_LIKENESS * (near.max() - EVEN_LIKENESS)}),
        dense("user", talk.gist(talk.by_user)),
        dense("all", talk.gist(np.ones(len(near)))),
        dense("nearest", talk.gist(_attention(near))),
        bag("said", talk.phrases(range(len(near)))),
    ]
    return Options([Option(IS_CASE, None, features), Option(None, None, [named({"no case": 1})])])


def field_options(talk: Talk, field: Field) -> Options:
    speaks = ~talk.by_user if field.question.is_outcome else np.ones_like(talk.by_user)
    options = [Option(None, None, [named({"unknown": 1})])]
    if speaks.any():
        relevance = np.where(speaks, talk.relevance(field.vector), -1)
        read = _outcomes if field.question.is_outcome else _categories
        options += read(talk, field, relevance) if field.categories else []
        options += _mentioned(talk, field, relevance)
    return Options(options)


def _categories(talk: Talk, field: Field, relevance: Vectors) -> Iterator[Option]:
    speaks = talk.by_user if talk.by_user.any() else ~talk.by_user
    weights = _attention(np.where(speaks, relevance, -1))
    focus = np.flatnonzero(weights > weights.max() / 4)
    refusal = refusal_among(field.categories) if len(field.categories) == 2 else None
    is_denied = any(is_negated(talk.lines[place].text) for place in focus)
    for value, vector in field.categories.items():
        near = np.where(speaks, talk.vectors @ vector, -1)
        like = PER_LIKENESS * ((near.max() + talk.gist(speaks) @ vector) / 2 - EVEN_LIKENESS / 2)
        if is_small_word(value):  # "no" is like every "no", whatever that answers
            near, like = np.zeros_like(near), 0
        side = 0 if refusal is None else 1 if (value == refusal) == is_denied else -1
        features = [
            named({f"is {value}": 1, "implied": 1, "like value": like, "denial": side}),
            named({"asked": PER_LIKENESS * (relevance.max() - EVEN_LIKENESS)}),
            dense(f"focus {value}", talk.gist(weights)),
            dense(f"user {value}", talk.gist(speaks)),
            bag(f"focus {value}", talk.phrases(focus), 1.5),
        ]
        yield Option(value, talk.lines[int((near + relevance).argmax())], features)


def _outcomes(talk: Talk, field: Field, relevance: Vectors) -> Iterator[Option]:
    told = np.flatnonzero(~talk.by_user)
    acts = acts_of([talk.lines[place].text for place in told])
    last, lean = int(relevance.argmax()), 0.0
    if not is_foreign(" ".join(each.text for each in talk.lines)):
        verdicts = (each for each, _ in verdicts_in(talk.lines, field.question.text))
        if verdict := next((e for e in verdicts if e.chance > MIN_VERDICT_CHANCE), None):
            last = talk.lines.index(verdict.line)
            lean = verdict.chance * {DONE: 1, REFUSED: -1}.get(verdict.act, 0)
    refusal = refusal_among(field.categories)
    late = np.where(talk.by_user, 0, 0.8 ** np.arange(len(relevance))[::-1])
    for value in field.categories:
        side = 0 if refusal is None else -1 if value == refusal else 1
        features = [
            named({f"is {value}": 1, "last verdict": side * lean, f"lean {value}": lean}),
            named({f"undecided {value}": not lean}),
            dense(f"acts {value}", acts.max(axis=0)),
            dense(f"late {value}", talk.gist(late)),
            bag(f"verdict {value}", talk.phrases([last])),
            bag(f"told {value}", talk.phrases(told), 2),
        ]
        yield Option(value, talk.lines[last], features)


def _mentioned(talk: Talk, field: Field, relevance: Vectors) -> Iterator[Option]:
    # A "yes" or a "no" says something only where it answers the question.
    least = {True: relevance.max() - 1 / ATTENTION, False: -1}
    found = [
        e for e in _mentions(talk, field) if relevance[e.place] > least[is_small_word(e.value)]
    ]
    last_before = {_next_word(talk, each): plain(each.value) for each in found}
    roles, times = defaultdict(set), Counter(plain(each.value) for each in found)
    for each in found:
        roles[plain(each.value)].add(talk.lines[each.place].role)
    sentences = {place: _sentence(talk, place) for place in {each.place for each in found}}
    for each in found:
        key, line = plain(each.value), talk.lines[each.place]
        general = {
            "relevant": PER_LIKENESS * (relevance[each.place] - EVEN_LIKENESS),
            "named by user": line.role == "user" and each.value in field.question.values,
            f"mention by {line.role}": 1,
            f"said by {sorted(roles[key])}": 1,
            "times": np.log(times[key]) / 2,
            "late": 2 * each.place / len(talk.lines),
            "replaced": last_before[_next_word(talk, each)] != key and field.question.is_number,
            "preposition": fit_of_preposition(field.question.text, _last_word(talk, each)),
            f"value {key}": 0.5,
        }
        features = [named(general), *_surroundings(talk, each), *sentences[each.place]]
        yield Option(each.value, line, features)


def _last_word(talk: Talk, mention: Mention) -> str:
    return "".join(talk.words[mention.place][: mention.first][-1:])


def _next_word(talk: Talk, mention: Mention) -> str:
    return "".join(talk.words[mention.place][mention.end :][:1])


def _sentence(talk: Talk, place: int) -> Sequence[Features]:
    role, asked = talk.lines[place].role, talk.asked[place]
    return [bag(f"in {role}", talk.words[place]), bag("asked", talk.phrases(asked), 1.5)]


def _surroundings(talk: Talk, mention: Mention) -> Sequence[Features]:
    words = talk.words[mention.place]
    before = ["^", "^", *words[: mention.first]][-WINDOW:]
    after = [*words[mention.end :], "$", "$"][:WINDOW]
    shapes = ["^", *_shapes(talk.lines[mention.place].text), "$"]
    own, around = (
        shapes[mention.first + 1 : mention.end + 1],
        shapes[mention.first : mention.end + 2],
    )
    marks = [
        f"after {before[-1]}",
        f"after {before[-2:]}",
        f"before {after[0]}",
        f"before {after[:2]}",
        f"shape {sorted(set(own))}",
        f"size {len(own)}",
        f"left {around[:2]}",
        f"right {around[-2:]}",
        f"ends {words[mention.end - 1][-3:]}",
    ]
    return [named(dict.fromkeys(marks, 1)), bag("left", before), bag("right", after)]


def _shapes(text: str) -> list[str]:
    starts = (each[0][0] for each in tokens(text))
    return [
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else "." for c in starts
    ]


def _mentions(talk: Talk, field: Field) -> Iterator[Mention]:
    listed = {plain(each): each for each in field.categories}
    longest = max([field.max_words, *(len(tokens(each)) for each in listed)])
    for place, line in enumerate(talk.lines):
        said = tokens(line.text)
        if field.question.is_number:
            for each in find_quantities(line.text):
                inside = [
                    n for n, w in enumerate(said) if w.end() > each.start < each.end > w.start()
                ]
                if (amount := each.converted(field.question.unit)) is not None:
                    yield Mention(spell_number(amount), place, inside[0], inside[-1] + 1)
            continue
        can_edge = [word[0][0].isalnum() and not is_small_word(word[0]) for word in said]
        taken = 0  # a listed value is no mention where it is a part of a longer one
        for first in range(len(said)):
            for end in range(min(first + longest, len(said)), first, -1):
                text = line.text[said[first].start() : said[end - 1].end()]
                if (value := listed.get(plain(text))) and end > taken:
                    taken = end
                    yield Mention(value, place, first, end)
                elif end - first <= field.max_words and can_edge[first] and can_edge[end - 1]:
                    yield Mention(text, place, first, end)


def _attention(near: Vectors) -> Vectors:
    return np.asarray(np.exp(ATTENTION * (near - near.max())))
