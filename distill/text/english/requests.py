"""The few words of a request that say what it is for."""

from distill.snapshot.terms import STOP_WORDS, terms
from distill.text.english import lexicon
from distill.text.english.words import words

MAX_OBJECT_WORDS = 3
MIN_SUBJECT_LETTERS, MAX_SUBJECT_LETTERS = 3, 20

_CLAUSE_ENDS = str.maketrans(",;:!?", ".....")
_PLEASANTRIES = lexicon.word_set("""
    hi hello hey please thank thanks like need want help assist hoping looking trying sure make id
    really actually yes assistance
""")
_IN_ANY_REQUEST = lexicon.word_set("""
    afternoon day evening help morning need question today tomorrow want week yesterday
""")


def verbs_with_objects(request: str) -> frozenset[str]:
    """Each clause's first telling word, which is mostly its verb, with each of the next few."""
    found: set[str] = set()
    for clause in request.translate(_CLAUSE_ENDS).split("."):
        # A capital inside a sentence marks a name or a place.
        plain = [w.lower() for n, w in enumerate(words(clause)) if w.islower() or not n]
        kept = [w for w in plain if w.isalpha() and w not in STOP_WORDS and w not in _PLEASANTRIES]
        found.update(f"{kept[0]} {word}" for word in kept[1 : 1 + MAX_OBJECT_WORDS])
    return frozenset(found)


def subject_words(request: str) -> list[str]:
    """The nouns that may name what it is about, as they are written."""
    return [word for word in words(request) if _may_be_subject(word)]


def _may_be_subject(word: str) -> bool:
    if not word.isalpha() or not MIN_SUBJECT_LETTERS <= len(word) <= MAX_SUBJECT_LETTERS:
        return False
    classes = lexicon.word_classes(word)
    is_noun = not classes or ("NOUN" in classes and "ADJ" not in classes)
    is_empty = lexicon.is_small_word(word) or word.lower() in _IN_ANY_REQUEST or not terms(word)
    return is_noun and not is_empty and not word.endswith("ing")
