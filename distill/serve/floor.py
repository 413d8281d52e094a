"""How well a memory has to match before it is worth showing at all."""

import math
import re

from distill.lexicon import is_small_word
from distill.serve.words import terms

USUAL_SIZE = 100
"""The setting `floor` is the bar for a user with this many memories."""
ABOUT_THE_USER = 0.65
"""The bar is this much lower for a query about the user's own affairs, however indirect."""

_ABOUT_THE_USER = re.compile(
    r"\b(?:my|our|mine|user|i['’](?:m|ve)|(?:am|are|was|were|did|should|have) (?:i|we)"
    r"|(?:i|we) (?:have|had|am|are|was|were|need|want|should)|(?:book|get|find|order|remind) me)\b"
    r"|我的|我们的",
    re.IGNORECASE,
)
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
    return height * (ABOUT_THE_USER if names_one or _ABOUT_THE_USER.search(query) else 1)
