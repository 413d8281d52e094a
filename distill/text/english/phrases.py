"""The phrases that several texts have in common, from which titles are made."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from distill import wording
from distill.text.english import lexicon
from distill.text.english.concepts import WORD, concept_of, is_unspaced

MAX_WORDS = 4
MAX_CLAUSE_WORDS = 6
_BREAK = re.compile(r"[^\w\s'’-]|\s-\s")
NEGATION = re.compile(r"not|cannot|\w+n['’]t", re.IGNORECASE)
PARTICLES = ("up", "out", "off")
_LINKS = lexicon.word_set("a an the my of for to not up out off by")
_TOO_GENERAL = lexicon.word_set("""
    afternoon days evening first last lately morning month months next night recently today
    tomorrow tonight week weekend weeks year years yesterday
    calling difference item items life life's moments option options person pic pics question
    two three four five six seven eight nine ten twenty hundred thousand percent
""")


class Phrase(NamedTuple):
    text: str
    voices: int
    """How many of the sources used it."""


def common_phrases(
    voiced: Iterable[tuple[object, str]],
    least: int,
    ignored: Collection[str] = (),
    clauses: bool = False,
) -> list[Phrase]:
    """The phrases that at least `least` voices used, in (voice, text) pairs; the best first.

    With `clauses`, a phrase may be longer and hold any small word, as "card has not arrived" does.
    """
    voices: defaultdict[str, set[object]] = defaultdict(set)
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for voice, text in voiced:
        for phrase in _phrases(text, ignored, clauses):
            voices[phrase.casefold()].add(voice)
            spellings[phrase.casefold()][phrase] += 1
    found = [
        Phrase(spellings[key].most_common(1)[0][0], len(who))
        for key, who in voices.items()
        if len(who) >= least
    ]
    return sorted(found, key=lambda phrase: -worth(phrase))


def worth(phrase: Phrase) -> float:
    """A phrase of several words says more than one word, and a noun more than a verb."""
    words = WORD.findall(phrase.text)
    telling = sum(bool(concept_of(word)) or word in PARTICLES for word in words)
    if is_unspaced(words[0]):
        return float(phrase.voices * telling**0.8)
    length: float = min(telling, 3) ** 1.3 * 0.8 ** (len(words) - telling)
    if phrase.voices == 1:  # nothing but their word classes says that these words belong together
        is_compound = telling == len(words) and all(map(_can_qualify, words[:-1]))
        length = min(telling, 2) ** 0.5 if is_compound else 0.5
    return phrase.voices * length * _nouniness(words[-1])


def listed(items: Sequence[str]) -> str:
    if items and all(map(is_unspaced, items)):
        return "、".join(items)
    return wording.listed(items, "and")


def _can_qualify(word: str) -> bool:
    return not lexicon.word_classes(word) & {"VERB", "ADV"}


def _nouniness(word: str) -> float:
    classes = lexicon.word_classes(word)
    if not classes or classes == {"NOUN"} or word in PARTICLES:
        return 1.0
    if "NOUN" in classes:
        return 0.4 if "ADJ" in classes else 0.8
    return 0.35 if "VERB" in classes else 0.15


def _phrases(text: str, ignored: Collection[str], clauses: bool) -> Iterator[str]:
    longest = MAX_CLAUSE_WORDS if clauses else MAX_WORDS
    for clause in _BREAK.split(text):
        words = WORD.findall(clause)
        if words and lexicon.word_classes(words[0]) and not words[0].isupper():
            is_name = len(words) > 1 and words[1].istitle() and words[1] != "I"
            words[0] = words[0] if is_name else words[0].lower()
        telling = [is_telling(word, ignored) for word in words]
        for start, first in enumerate(words):
            if not (telling[start] or (clauses and _opens_clause(first))):
                continue
            unspaced = is_unspaced(first)
            for end in range(start, min(start + longest, len(words))):
                word = words[end]
                links = word in _LINKS or (clauses and not unspaced and not concept_of(word))
                if is_unspaced(word) != unspaced or not (telling[end] or links):
                    break
                is_whole = telling[end] or (end > start and _is_phrasal(words[end - 1], word))
                if is_whole and not (unspaced and end == start):
                    yield ("" if unspaced else " ").join(words[start : end + 1])


def _opens_clause(word: str) -> bool:
    return word.casefold() == "how" or bool(NEGATION.fullmatch(word))


def _is_phrasal(verb: str, particle: str) -> bool:
    return particle in PARTICLES and "VERB" in lexicon.word_classes(verb)


def is_telling(word: str, ignored: Collection[str] = ()) -> bool:
    concept = concept_of(word)
    if not concept or concept in ignored or len(word) > 30 or any(map(str.isdigit, word)):
        return False
    is_date = word.istitle() and word.casefold() in lexicon.CALENDAR
    return not is_date and word.casefold() not in _TOO_GENERAL
