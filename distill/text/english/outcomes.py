"""The words and grades with which logs say how something went."""

from typing import NamedTuple

from distill.text.amounts import parse_digits
from distill.text.english.lexicon import word_set

FIVE_STARS = 5

_SUCCESS = word_set("""
    success successful succeeded pass passed ok true yes solved resolved complete completed done
    correct good won positive up upvote upvoted thumbup thumbsup like liked helpful satisfied
    accepted chosen fixed 👍 ✅ 成功
""")
_FAILURE = word_set("""
    fail failure failed error errored false no unresolved unsolved unsuccessful unhelpful
    unsatisfied wrong bad notok notsolved notresolved notcompleted nothelpful notsatisfied incorrect
    incomplete negative lost rejected down downvote downvoted thumbdown thumbsdown dislike disliked
    dissatisfied timeout timedout abandoned aborted 👎 ❌ 失败
""")
_EMOJI_VARIANTS = "\ufe0f\U0001f3fb\U0001f3fc\U0001f3fd\U0001f3fe\U0001f3ff"
_IGNORED = str.maketrans("", "", f"_.!:-{_EMOJI_VARIANTS}")
_TOPS = {"%": 100, "stars": FIVE_STARS, "star": FIVE_STARS}


class Grade(NamedTuple):
    points: float
    top: float | None
    """None for a bare number."""


def went_well(word: str) -> bool | None:
    """What "passed" or "thumbs down" says. None for any other text."""
    word = "".join(word.casefold().translate(_IGNORED).split())
    return True if word in _SUCCESS else False if word in _FAILURE else None


def read_grade(text: str) -> Grade | None:
    """A text that is all one grade: "0.5", "80%", "4 stars", "9/10" or "4 out of 5"."""
    text = text.strip().casefold().replace("out of", "/")
    for unit, top in _TOPS.items():
        text = f"{text.removesuffix(unit)}/{top}" if text.endswith(unit) else text
    given, has_top, most = text.replace(",", ".").partition("/")
    points, best = parse_digits(given), parse_digits(most)
    return None if points is None or (has_top and best is None) else Grade(points, best)
