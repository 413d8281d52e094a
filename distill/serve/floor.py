"""How well a memory has to match before it is worth showing at all."""

import math
import re

from distill.lexicon import is_small_word
from distill.serve.words import terms

USUAL_SIZE = 100
"""The setting `floor` is the bar for a user with this many memories."""
ABOUT_THE_USER = 0.5
"""The bar is this much lower for a query about the user's own affairs, however indirect."""

_FIRST_PERSON = re.compile(r"\b(?:I|me|my|mine|we|(?-i:us)|our|user)\b|我", re.IGNORECASE)
_IMPERSONAL = re.compile(r"\bhow (?:\w+ )?(?:do|can) I\b|\b(?:tell|show|teach) me\b", re.IGNORECASE)
_WORD = re.compile(r"[\w'’]+")


def bar(floor: float, query: str, size: int, speakers: list[str] | None) -> float:
    """The match that the best of `size` memories must reach. `speakers` is None for shared ones.

    The best of n chance matches grows as the root of log n, and so does the bar.
    """
    if floor == 0:
        return -math.inf
    if all(map(is_small_word, _WORD.findall(query))):  # "thanks!" is very like a past "thanks!"
        return math.inf
    height = floor * math.sqrt(math.log(size + 2) / math.log(USUAL_SIZE))
    if speakers is None:
        return height
    names_one = not set(terms(" ".join(speakers))).isdisjoint(terms(query))
    is_personal = names_one or _FIRST_PERSON.search(_IMPERSONAL.sub("", query))
    return height * (ABOUT_THE_USER if is_personal else 1)
