"""Fitting a reader to labelled conversations, and judging it on those that it has not seen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from distill.analysts.jobs.case_likeness import descriptions
from distill.analysts.jobs.read_case import Question, ReadCase, Reading
from distill.analysts.local.read_case.excerpt import tokens
from distill.analysts.local.read_case.taught.options import (
    IS_CASE,
    PRIORS,
    Field,
    case_options,
    field_options,
)
from distill.analysts.local.read_case.taught.ranker import Options, Ranker
from distill.analysts.local.read_case.taught.talk import Encode, Talk, talks_of
from distill.conditions import plain
from distill.models.encoders import Vectors

VERSION = 1
"""Raise it when this package reads differently."""
FOLDS = 10
MIN_SURE_CHANCE = 0.75
MIN_CATEGORY_LABELS = 2
MIN_UNSAID_SHARE = 0.4
MAX_VALUE_WORDS = 6
CASE = ""
"""Stands for the question whether a conversation is a case. No field has this name."""


class Example(NamedTuple):
    job: ReadCase
    is_case: bool
    values: Mapping[str, str | None]
    """A field that is left out was not labelled, and None is unknown."""


class Guess(NamedTuple):
    reading: Reading
    chance: float
    """Of its least likely part."""


@dataclass
class TaughtReader:
    about: str | None
    questions: Sequence[Question]
    examples: Sequence[Example]
    encode: Encode

    def read(self, jobs: Sequence[ReadCase]) -> list[Guess]:
        """A job without `about` is known to be a case."""
        talks = talks_of(jobs, self.encode)
        return [self._read(*pair, self._rankers) for pair in zip(jobs, talks, strict=True)]

    def cross_fitted(self) -> list[Guess]:
        """How each example is read by a reader that was fitted without it."""
        guesses = {}
        for fold in range(min(FOLDS, len(self.examples))):
            rankers = self._fit([n for n in range(len(self.examples)) if n % FOLDS != fold])
            for n in range(fold, len(self.examples), FOLDS):
                guesses[n] = self._read(self.examples[n].job, self._talks[n], rankers)
        return [guesses[n] for n in range(len(self.examples))]

    def _read(self, job: ReadCase, talk: Talk, rankers: Mapping[str, Ranker]) -> Guess:
        chances, answers = [1.0], []
        if job.about:
            option, chance = rankers[CASE].choose(self._options(talk, CASE))
            if option.value is None:
                return Guess(Reading(is_case=False, answers=[]), chance)
            chances.append(chance)
        for question in self.questions:
            option, chance = rankers[question.name].choose(self._options(talk, question.name))
            chances.append(chance)
            if option.value and option.line:
                answers.append(
                    question.answer(option.value, option.line, chance >= MIN_SURE_CHANCE)
                )
        return Guess(Reading(is_case=True, answers=answers), min(chances))

    def _fit(self, chosen: Sequence[int]) -> dict[str, Ranker]:
        return {
            name: Ranker.fit([lessons[n] for n in chosen if n in lessons], PRIORS)
            for name, lessons in self._lessons.items()
        }

    def _options(self, talk: Talk, name: str) -> Options:
        if name == CASE:
            return case_options(talk, self._descriptions)
        return field_options(talk, self._fields[name])

    @cached_property
    def _rankers(self) -> dict[str, Ranker]:
        return self._fit(range(len(self.examples)))

    @cached_property
    def _lessons(self) -> dict[str, dict[int, tuple[Options, str | None]]]:
        """By field and example, the options and the right value."""
        lessons: dict[str, dict[int, tuple[Options, str | None]]] = {
            name: {} for name in [*self._fields, *([CASE] if self.about else [])]
        }
        for n, (_, is_case, values) in enumerate(self.examples):
            answers = {CASE: IS_CASE, **values} if is_case else {CASE: None}
            for name in lessons.keys() & answers.keys():
                lessons[name][n] = self._options(self._talks[n], name), answers[name]
        return lessons

    @cached_property
    def _talks(self) -> list[Talk]:
        return talks_of([each.job for each in self.examples], self.encode)

    @cached_property
    def _descriptions(self) -> Vectors:
        texts = descriptions(self.about or "", self.questions)
        return self.encode(texts, [None] * len(texts))

    @cached_property
    def _fields(self) -> dict[str, Field]:
        return {question.name: self._field(question) for question in self.questions}

    def _field(self, question: Question) -> Field:
        """An open field's values are phrases of the text, or names that the labels give to it."""
        categories, max_words = list(question.values), 0
        if not (question.values or question.is_number):
            unsaid = Counter[str]()
            given = [(e.job, v) for e in self.examples if (v := e.values.get(question.name))]
            for job, value in given:
                if any(plain(value) in plain(line.text) for line in job.lines):
                    max_words = max(max_words, 2, min(len(tokens(value)), MAX_VALUE_WORDS))
                else:
                    unsaid[value] += 1
            # A few that are not in their text are only other spellings, such as "LA".
            if unsaid.total() >= MIN_UNSAID_SHARE * len(given):
                categories = sorted(v for v, n in unsaid.items() if n >= MIN_CATEGORY_LABELS)
        vector, *others = self.encode([question.text, *categories], [None] * (1 + len(categories)))
        return Field(question, vector, dict(zip(categories, others, strict=True)), max_words)
