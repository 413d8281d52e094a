"""Choosing a title that is true of most of some texts, from the phrases that they hold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from distill.text.english import lexicon
from distill.text.english.concepts import WORD, concepts, is_unspaced
from distill.text.english.grammar import is_plural
from distill.text.english.phrases import NEGATION, PARTICLES, common_phrases, listed
from distill.text.english.title_phrases import title_phrases

MOST = 0.5
"""A title has to cover this share of the texts."""
LEAST_ADDED = 0.12
"""A further phrase has to cover this share of them that the earlier ones do not."""
LEAST_WEIGHT = 0.15
"""Beside the first phrase's. A word such as "things" covers much, and adds nothing."""
MIN_COVERED = 0.4
"""A list of phrases that covers less says that there is more."""
MAX_TITLE_WORDS = 9
MAX_SUBJECTS = 100
NEARLY_ALL = 0.75
MIN_KNOWN_WORDS = 0.6
"""With a smaller share of its words in the dictionary, a text is not read as English."""


@dataclass(frozen=True, slots=True)
class Subject:
    """A phrase that may go into a title."""

    text: str
    stems: frozenset[str]
    covered: frozenset[int]
    """The numbers of the texts that have all of its concepts."""
    weight: float
    """How good a title it makes, apart from how much it covers."""

    @property
    def worth(self) -> float:
        return self.weight * len(self.covered)


def subjects_of(
    voiced: Sequence[tuple[object, str]], least: int = 1, ignored: Collection[str] = ()
) -> list[Subject]:
    """Those that at least `least` voices used, in (voice, text) pairs; the best first."""
    held = [stems_of(text) for _, text in voiced]
    voices: defaultdict[object, set[object]] = defaultdict(set)
    spellings: defaultdict[object, Counter[str]] = defaultdict(Counter)
    for voice, phrase in _phrases(voiced, least):
        if (stems := stems_of(phrase)) and stems.isdisjoint(ignored):
            key = stems, any(map(NEGATION.fullmatch, phrase.split()))
            voices[key].add(voice)
            spellings[key][phrase] += 1
    found = []
    for each, who in voices.items():
        if len(who) >= least:
            text = _best_spelling(spellings[each])
            stems = stems_of(text)
            covered = frozenset(at for at, own in enumerate(held) if stems <= own)
            # Words that often meet in a text, but seldom in this phrase, are not known as it.
            usage = min(1.0, len(who) / max(len(covered), 1)) ** 0.45
            found.append(Subject(text, stems, covered, usage * _form(text, stems)))
    found.sort(key=lambda subject: -subject.worth)
    best = found[:MAX_SUBJECTS]
    longer = defaultdict(list)
    for each in best:
        longer[each.text.partition(" ")[2]].append(each)
    return [each for each in best if not any(_is_cut_from(e, each) for e in longer[each.text])]


def weighted(subjects: Iterable[Subject], factor: Callable[[Subject], float]) -> list[Subject]:
    changed = (replace(each, weight=each.weight * factor(each)) for each in subjects)
    return sorted(changed, key=lambda subject: -subject.worth)


def title_of(
    subjects: Sequence[Subject], texts: int, most_phrases: int, taken: Collection[str] = ()
) -> str:
    """The best phrase, with others until most of the texts are covered. Nothing if there is none.

    `taken` holds other topics' titles, which it differs from where it can.
    """
    if not subjects:
        return ""
    chosen = _covering(subjects, texts, most_phrases)
    is_broad = most_phrases > 2
    is_partial = is_broad and len(_covered(chosen)) < MIN_COVERED * texts
    # A poorer phrase would be less true of the texts, so the title says more instead.
    others = [[each] for each in subjects[1:] if each.worth >= NEARLY_ALL * subjects[0].worth]
    further = [
        [*chosen, each]
        for each in subjects
        if _may_follow(each, chosen) and len(each.covered) >= MIN_COVERED * texts * is_broad
    ]
    titles = [_written(each, is_partial) for each in (chosen, *others, *further[:3])]
    titles.append(_written(chosen, is_broad))
    return next((each for each in titles if each not in taken), titles[0])


@lru_cache(maxsize=20_000)
def stems_of(text: str) -> frozenset[str]:
    """Hyphens are ignored, so that "sign-in" and "sign in" are one phrase."""
    found = {stem for concept in concepts(text) for stem in concept.split("-")}
    return frozenset(found.difference(PARTICLES))


def _is_cut_from(longer: Subject, shorter: Subject) -> bool:
    """Whether an ending seldom stands without the word before it: "trip flight" and "round"."""
    is_phrase = " " in shorter.text
    is_usual = len(longer.covered) >= NEARLY_ALL * len(shorter.covered)
    return (
        is_phrase and is_usual and is_listable(longer.text) and longer.weight >= shorter.weight / 2
    )


def _covering(subjects: Sequence[Subject], texts: int, most_phrases: int) -> list[Subject]:
    chosen = [subjects[0]]
    while len(covered := _covered(chosen)) < MOST * texts and len(chosen) < most_phrases:
        gains = {
            each: each.weight * added
            for each in subjects
            if (added := len(each.covered - covered)) >= max(LEAST_ADDED * texts, 1)
            and _may_follow(each, chosen)
        }
        if not gains:
            break
        chosen.append(max(gains, key=gains.__getitem__))
    return chosen


def _covered(chosen: Sequence[Subject]) -> set[int]:
    return {number for each in chosen for number in each.covered}


def _may_follow(subject: Subject, chosen: Sequence[Subject]) -> bool:
    words = sum(len(each.text.split()) for each in (*chosen, subject))
    return (
        words < MAX_TITLE_WORDS
        and all(subject.stems.isdisjoint(each.stems) for each in chosen)
        and is_listable(subject.text)
        and (" " in subject.text or is_listable(chosen[0].text))
        and subject.weight >= LEAST_WEIGHT * chosen[0].weight
    )


def _written(chosen: Sequence[Subject], is_partial: bool) -> str:
    phrases = sorted((each.text for each in chosen), key=lambda phrase: not is_listable(phrase))
    title = listed([*phrases, "other subjects"] if is_partial else phrases)
    return title[0].upper() + title[1:] if title.split()[0].islower() else title


def is_listable(phrase: str) -> bool:
    """A bare noun phrase. Any other goes last, or it would seem to take in what follows."""
    first, *rest = phrase.split()
    has_verb = rest and (first.endswith("ing") or lexicon.word_classes(rest[-1]) == {"VERB"})
    return not has_verb and not any(map(lexicon.is_small_word, rest))


def _phrases(voiced: Sequence[tuple[object, str]], least: int) -> list[tuple[object, str]]:
    """The grammar is English. In other languages, any words that often stand together will do."""
    words = [word for _, text in voiced[:20] for word in WORD.findall(text) if word.islower()]
    if words and sum(map(lexicon.is_ordinary, words)) >= MIN_KNOWN_WORDS * len(words):
        found = [(voice, phrase) for voice, text in voiced for phrase in title_phrases(text)]
        if found or not any(is_unspaced(text) for _, text in voiced):
            return found
    common = common_phrases(voiced, least)[:100]
    return [(voice, phrase.text) for phrase in common for voice in range(phrase.voices)]


def _best_spelling(spellings: Counter[str]) -> str:
    """A lone noun reads better in the plural, if anybody used that."""
    if len(spellings) == 1:
        return next(iter(spellings))

    def preference(text: str) -> tuple[bool, float]:
        is_lone_plural = " " not in text and is_plural(text)
        return is_lone_plural, spellings[text] * (1 if any(map(str.istitle, text.split())) else 2)

    return max(spellings, key=preference)


def _form(text: str, stems: frozenset[str]) -> float:
    """Two or three words say what one only hints at, and somebody's name says less still."""
    if len(stems) > 1:
        return 2.0 if len(stems) <= 3 else 1.5
    if " " in text:
        return 1.1
    return 0.5 if text.istitle() and lexicon.is_proper_noun(text) else 1.0
