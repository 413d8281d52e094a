"""The names in a text: of people, places, organisations and things."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from distill.text.english.name_phrases import name_spans
from distill.text.english.words import is_content, stem, words
from distill.text.sentences import sentence_spans
from distill.text.stretch import Span


class Name(NamedTuple):
    text: str
    span: Span


def find_names(text: str, known: Collection[str] = ()) -> list[Name]:
    """`known` words are names even where they open a sentence."""
    return [
        Name(text[at + start : at + end], Span(at + start, at + end))
        for at, until in sentence_spans(text)
        for start, end in name_spans(text[at:until], known)
    ]


@lru_cache(maxsize=4096)
def name_stems(text: str) -> frozenset[str]:
    """Of the names that a clause brings in. Its first word is only whom it is about."""
    said = (word for name in find_names(text) for word in words(name.text)[not name.span.start :])
    return frozenset(stem(word) for word in said if is_content(word))
