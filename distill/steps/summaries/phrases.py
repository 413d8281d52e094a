"""The phrases that several texts have in common, from which titles are made."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from distill import lexicon
from distill.steps.summaries.content import WORD, concept_of, is_unspaced

MAX_WORDS = 4
_BREAK = re.compile(r"[^\w\s'’-]|\s-\s")
_PARTICLES = ("up", "out", "off")
_LINKS = lexicon.word_set("a an the my of for to not up out off by")
_TIME_WORDS = lexicon.word_set("""
    afternoon days evening first last lately morning month months next night recently today
    tomorrow tonight week weekend weeks year years yesterday
""")


class Phrase(NamedTuple):
    text: str
    voices: int
    """How many of the sources used it."""


def common_phrases(
    voiced: Iterable[tuple[object, str]], least: int, ignored: Collection[str] = ()
) -> list[Phrase]:
    """The phrases that at least `least` voices used, in (voice, text) pairs; the best first."""
    voices: defaultdict[str, set[object]] = defaultdict(set)
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for voice, text in voiced:
        for phrase in _phrases(text, ignored):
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
    telling = sum(bool(concept_of(word)) or word in _PARTICLES for word in words)
    if is_unspaced(words[0]):
        return phrase.voices * telling**0.8
    length = min(telling, 3) ** 1.3 * 0.8 ** (len(words) - telling)
    if phrase.voices == 1:  # nothing but their word classes says that these words belong together
        is_compound = telling == len(words) and all(map(_can_qualify, words[:-1]))
        length = min(telling, 2) ** 0.5 if is_compound else 0.5
    return phrase.voices * length * _nouniness(words[-1])


def unlike(phrases: Iterable[Phrase], count: int, overlap: float = 0.0) -> list[Phrase]:
    """The first phrases of which no more than the share `overlap` is in an earlier one."""
    chosen: list[Phrase] = []
    seen: set[str] = set()
    for phrase in phrases:
        own = set(map(concept_of, WORD.findall(phrase.text))) - {""}
        if len(own & seen) <= overlap * len(own):
            chosen.append(phrase)
            seen |= own
            if len(chosen) == count:
                break
    return chosen


def listed(items: Sequence[str]) -> str:
    if items and all(map(is_unspaced, items)):
        return "、".join(items)
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def _can_qualify(word: str) -> bool:
    return not lexicon.word_classes(word) & {"VERB", "ADV"}


def _nouniness(word: str) -> float:
    classes = lexicon.word_classes(word)
    if not classes or classes == {"NOUN"} or word in _PARTICLES:
        return 1.0
    if "NOUN" in classes:
        return 0.4 if "ADJ" in classes else 0.8
    return 0.35 if "VERB" in classes else 0.15


def _phrases(text: str, ignored: Collection[str]) -> Iterator[str]:
    for clause in _BREAK.split(text):
        words = WORD.findall(clause)
        if words and lexicon.word_classes(words[0]) and not words[0].isupper():
            words[0] = words[0].lower()
        telling = [_is_telling(word, ignored) for word in words]
        for start in (at for at, is_telling in enumerate(telling) if is_telling):
            unspaced = is_unspaced(words[start])
            for end in range(start, min(start + MAX_WORDS, len(words))):
                word = words[end]
                if is_unspaced(word) != unspaced or not (telling[end] or word in _LINKS):
                    break
                is_whole = telling[end] or (end == start + 1 and _is_phrasal(words[start], word))
                if is_whole and not (unspaced and end == start):
                    yield ("" if unspaced else " ").join(words[start : end + 1])


def _is_phrasal(verb: str, particle: str) -> bool:
    return particle in _PARTICLES and "VERB" in lexicon.word_classes(verb)


def _is_telling(word: str, ignored: Collection[str]) -> bool:
    concept = concept_of(word)
    if not concept or concept in ignored or len(word) > 30 or any(map(str.isdigit, word)):
        return False
    return word.casefold() not in _TIME_WORDS
