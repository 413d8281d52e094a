"""Whether a text is in English, by how many of its words the dictionary has."""

from distill.text.english import lexicon
from distill.text.english.words import words

MAX_WORDS = 60
MIN_WORDS = 4
MIN_KNOWN = 0.55
"""English has 0.8 or more, even with jargon. Its neighbours share a third of their words."""


def is_foreign(text: str) -> bool:
    """Capitalised words may be names in any language. Too few others count as English."""
    found = [word for word in words(text[: 20 * MAX_WORDS]) if not word[0].isupper()][:MAX_WORDS]
    known = sum(word.isascii() and lexicon.is_ordinary(word) for word in found)
    return len(found) >= MIN_WORDS and known < MIN_KNOWN * len(found)
