"""How well a memory has to match before it is worth showing at all."""

import math
import re

from distill.snapshot.terms import terms
from distill.text.english.lexicon import is_small_word

USUAL_SIZE = 100
"""The setting `floor` is the bar for a user with this many memories."""
ABOUT_THE_USER = 0.5
"""The bar is this much lower for a query about the user's own affairs, however indirect."""

_FIRST_PERSON = re.compile(r"\b(?:I|me|my|mine|we|(?-i:us)|our|user)\b|我", re.IGNORECASE)
_IMPERSONAL = re.compile(r"\bhow (?:\w+ )?(?:do|can) I\b|\b(?:tell|show|teach) me\b", re.IGNORECASE)
_WORD = re.compile(r"[\w'’]+")


def bar(floor: float, query: str, size: int, speakers: list[str] | None) -> float:
    """The match that the best of `size` memories must reach. Shared ones have no `speakers`."""
    if floor == 0:
        return -math.inf
    if all(map(is_small_word, _WORD.findall(query))):  # "thanks!" is very like a past "thanks!"
        return math.inf
    if speakers is None:  # a rule that does not apply misleads, however few rules there are
        return _scaled(floor, max(size, USUAL_SIZE // 3))
    return _scaled(floor, size) * (ABOUT_THE_USER if is_about_user(query, speakers) else 1)


def is_about_user(query: str, speakers: list[str]) -> bool:
    names_one = not set(terms(" ".join(speakers))).isdisjoint(terms(query))
    return names_one or bool(_FIRST_PERSON.search(_IMPERSONAL.sub("", query)))


def _scaled(floor: float, size: int) -> float:
    """The best of n chance matches grows as the root of log n, and so does the bar."""
    return floor * math.sqrt(math.log(size + 2) / math.log(USUAL_SIZE))
