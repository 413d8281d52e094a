"""The words that limit a statement: a condition, or the times at which it holds."""

from distill.text.english.lexicon import WEEKDAYS
from distill.text.english.words import words

_OPENERS = ("when", "whenever", "if")
_LIMITS = frozenset(("if", "unless", "whenever", "provided", "except", "until", "otherwise"))
_INVERTED = ("should", "were", "had")
_SUBJECTS = ("i", "we", "you", "he", "she", "it", "they", "there", "my", "the")
_SOME_TIMES = frozenset(f"{each}s" for each in (*WEEKDAYS, "weekend", "weeknight", "evening"))


def has_condition(text: str) -> bool:
    return not _LIMITS.isdisjoint(words(text.lower()))


def opens_with_condition(text: str) -> bool:
    """With a word such as "if", or by inversion, as in "had I known"."""
    first, second, *_ = [*words(text.lower()), "", ""]
    is_inverted = first in _INVERTED and second in _SUBJECTS and not text.endswith("?")
    return is_inverted or has_condition(f"{first} {second}")


def is_part_time(text: str) -> bool:
    """Whether it holds only at some times of the week, and so leaves room for another."""
    return not _SOME_TIMES.isdisjoint(words(text.lower()))


def bare_condition(clause: str) -> str:
    """From "When a refill names no branch:", "a refill names no branch"."""
    first, *rest = clause.split() or [""]
    return " ".join(rest if rest and first.casefold() in _OPENERS else [first, *rest]).rstrip(".:")
