"""A conversation as the taught reader sees it: sentences, their words and their vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from distill.analysts.jobs.read_case import Line, ReadCase
from distill.analysts.local.read_case.excerpt import in_context, in_sentences, tokens
from distill.models.encoders import Vectors

MAX_SENTENCES = 120
"""Of a longer conversation, the first and the last half of these are read."""

Encode = Callable[[Sequence[str], Sequence[str | None]], Vectors]
"""From texts and the user behind each."""


@dataclass(eq=False)
class Talk:
    lines: list[Line]
    vectors: Vectors

    @cached_property
    def words(self) -> list[list[str]]:
        """Of each sentence, in lower case and with all numbers alike."""
        found = ([each[0].casefold() for each in tokens(line.text)] for line in self.lines)
        return [["0" if word.isdigit() else word for word in each] for each in found]

    @cached_property
    def asked(self) -> list[list[int]]:
        """For each sentence, the questions that it answers."""
        places = {line: place for place, line in enumerate(self.lines)}
        return [[places[e] for e in in_context(self.lines, n)[:-1]] for n in range(len(self.lines))]

    @cached_property
    def by_user(self) -> np.ndarray:
        return np.array([line.role == "user" for line in self.lines])

    def phrases(self, places: Sequence[int] | np.ndarray) -> list[str]:
        """The words and pairs of words of these sentences."""
        said = [self.words[place] for place in places]
        return [each for words in said for each in (*words, *map(" ".join, pairwise(words)))]

    def relevance(self, subject: Vectors) -> Vectors:
        """How near each sentence comes to a subject, or the question that it answers does."""
        near = self.vectors @ subject
        return np.array([near[[place, *asked]].max() for place, asked in enumerate(self.asked)])

    def gist(self, weights: np.ndarray) -> Vectors:
        total = weights @ self.vectors
        return np.asarray(total / (np.linalg.norm(total) or 1))


def talks_of(jobs: Sequence[ReadCase], encode: Encode) -> list[Talk]:
    sentences = [in_sentences(job.lines) for job in jobs]
    for lines in sentences:
        del lines[MAX_SENTENCES // 2 : -MAX_SENTENCES // 2]
    texts = [line.text for lines in sentences for line in lines]
    owners = [job.owner for job, lines in zip(jobs, sentences, strict=True) for _ in lines]
    vectors = np.split(encode(texts, owners), np.cumsum([len(each) for each in sentences]))
    return list(map(Talk, sentences, vectors))
