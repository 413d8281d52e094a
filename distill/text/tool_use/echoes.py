"""Finding an argument's value in other text, in any letter case, spacing or punctuation."""

import re
from collections.abc import Iterable, Iterator, Sequence

from distill.text.stretch import Span
from distill.wording import without_accents

MIN_RUN_WORDS = 3
MIN_GLUED_CHARACTERS = 20
"""A part of a value counts from so many words, or from this length if they are run together."""
MAX_VALUE_CHARACTERS = 5000
MAX_TYPED_WORDS = 60
"""A longer value, such as a file, shares words with any text by chance."""

_WORD = re.compile(r"\w+")


def words_in(text: str) -> list[str]:
    """In one spelling. A name such as get_order is one word."""
    return _WORD.findall(without_accents(text).casefold())


def typed_words(values: Iterable[str]) -> set[str]:
    """The words of the values that are free text."""
    each_value = (words_in(value[:MAX_VALUE_CHARACTERS]) for value in values)
    return {word for words in each_value if 1 < len(words) <= MAX_TYPED_WORDS for word in words}


def find_echoes(text: str, value: str, min_words: int = MIN_RUN_WORDS) -> Iterator[Span]:
    """Where the text repeats the value, or a run of its words."""
    letters = _letters(value[:MAX_VALUE_CHARACTERS])
    words = list(_WORD.finditer(text)) if len(letters) >= 3 and not letters.isdecimal() else []
    spellings, start = [_letters(word[0]) for word in words], 0
    while start < len(words):
        end = _end_of_run(spellings, start, letters)
        run = "".join(spellings[start:end])
        if run == letters or end - start >= min_words or len(run) >= MIN_GLUED_CHARACTERS:
            yield Span(words[start].start(), words[end - 1].end())
            start = end
        else:
            start += 1


def _end_of_run(spellings: Sequence[str], start: int, letters: str) -> int:
    end = start
    while end < len(spellings) and "".join(spellings[start : end + 1]) in letters:
        end += 1
    return end


def _letters(text: str) -> str:
    return "".join(words_in(text)).replace("_", "")
