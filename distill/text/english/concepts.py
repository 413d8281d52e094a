"""Telling what a text is about from the way that it is said."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from distill.snapshot.terms import terms
from distill.text.english import lexicon
from distill.text.sentences import sentences

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
MAX_SENTENCE_WORDS = 60

WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+(?:(?:['’-]|(?<=\d)[.,:](?=\d))[^\W_]+)*")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_TRANSCRIBED = re.compile(r"\{[a-z]{2,20}\}|^• ")
_HESITATION = re.compile(r"(?<![\w-])(?:[Uu][hm]m?|[Ee]rm|[Mm]m(?:-hmm)?|[Hh]mm)(?![\w-])(?: ?,)?")
_STUTTER = re.compile(r"\b(I|a|the|and|to|of|we|it's|you|if|in|so)(?: \1\b)+", re.IGNORECASE)
_LOOSE_MARK = re.compile(r"(?: ,)? ([,.?!;:])(?= |$)")
_OPENER = re.compile(
    r"^(?:(?:hi|hello|hey|oh|ah|wow|well|so|okay|ok|alright|right|great|perfect|thanks|anyways?|"
    r"actually|and|also|plus|by the way|btw|on (?:a different|another) note)(?:,| -) |and )+",
    re.IGNORECASE,
)
_PIECE = re.compile(r"\S{1,100}")
_VAGUE = lexicon.word_set("""
    able absolutely actually alright amazing appreciate appreciated awesome back basically
    beautiful best better big bit came certainly come comes coming cool course day definitely
    excellent exactly excited exciting fantastic feel feeling feels felt fine fun gave get gets
    getting give gives glad go goes going gone good got great guess happy hear heard help helps
    hope incredible keep keeps kind knew know like little look looking looks lot lots love lovely
    made make makes making mean means moment need needs nice obviously people perfect pretty
    probably proud put real really right said say saying says see seem seems sort sound sounds
    stuff super sure take takes taking talk talking tell thing things think thinking thought time
    told totally tried try trying understand want wanted wants way ways welcome well wonderful
""")
_SHORT_TITLES = ("dr", "mr", "mrs", "ms")
_UNSPACED_SMALL_WORDS = frozenset(
    "的了吗呢吧啊呀哦嗯是我你您他她它们在有和就都也还很这那个一不没好请谢么什给帮想要可以能下为"
    "のはがをにでともてかねよすまし"
)


def tidy(text: str) -> str:
    """One line, without a transcriber's marks or hesitations."""
    text = _HESITATION.sub("", _TRANSCRIBED.sub("", text))
    return _LOOSE_MARK.sub(r"\1", _STUTTER.sub(r"\1", " ".join(text.split()))).lstrip(",.;: ")


def tidy_sentences(text: str) -> list[str]:
    """A text's sentences, tidied. One that runs on is cut into several."""
    found = []
    for sentence in map(tidy, sentences(text)):
        if len(sentence) <= 4 * MAX_SENTENCE_WORDS:
            found.append(sentence)
            continue
        piece: list[str] = []
        size = 0
        for part in _PIECE.findall(sentence):
            if size >= MAX_SENTENCE_WORDS:
                found.append(" ".join(piece) + " …")
                piece, size = [], 0
            piece.append(part)
            size += max(count_words(part), len(part) // 12)
        found.append(" ".join(piece))
    return [each for each in found if WORD.search(each)]


def without_opener(sentence: str) -> str:
    """Less an "Oh, by the way," that only ties it to what was said before."""
    rest = _OPENER.sub("", sentence)
    first = rest.partition(" ")[0]
    return rest[0].upper() + rest[1:] if rest != sentence and first.islower() else rest or sentence


def joined(parts: Iterable[str]) -> str:
    """Sentences as one text, in which they can still be told apart."""
    return "".join(part + (" " if part[-1] in ".!?…" else "\n") for part in parts).rstrip()


def count_words(text: str) -> int:
    """In a script without spaces, two characters count as a word."""
    return max(len(text.split()), len(_IS_UNSPACED.findall(text)) // 2)


def is_unspaced(word: str) -> bool:
    return bool(_IS_UNSPACED.match(word))


@lru_cache(maxsize=200_000)
def concept_of(word: str) -> str:
    """What a word has in common with its other forms; empty if it tells nothing."""
    if is_unspaced(word):
        return "" if word in _UNSPACED_SMALL_WORDS else word
    if any(map(str.isdigit, word)):
        return word.casefold()
    bare = lexicon.plain(word).removesuffix("'s")
    if len(bare) < 2 or bare in _VAGUE or bare in _SHORT_TITLES or lexicon.is_small_word(bare):
        return ""
    return "-".join(terms(bare))


def concepts(text: str, ignored: Collection[str] = ()) -> dict[str, str]:
    """The concepts in a text, each with the first word that stands for it."""
    found: dict[str, str] = {}
    for word in WORD.findall(text):
        if (concept := concept_of(word)) and concept not in ignored:
            found.setdefault(concept, word)
    return found


def substance(text: str, ignored: Collection[str] = ()) -> list[str]:
    """A text's tidied sentences, less greetings, thanks and other talk that says nothing."""
    return [each for each in tidy_sentences(text) if has_substance(each, ignored)]


def has_substance(sentence: str, ignored: Collection[str] = ()) -> bool:
    words = concepts(sentence, ignored).values()
    return len(words) >= 2 or any(len(word) > 1 and word[-1].isdigit() for word in words)


def names_of(speakers: Collection[str]) -> set[str]:
    """The concepts by which speakers address each other, short forms such as "Mel" among them."""
    words = {word for speaker in speakers for word in WORD.findall(speaker)}
    words -= {"user", "assistant"}
    words = {
        word for word in words if lexicon.is_proper_noun(word) or not lexicon.is_ordinary(word)
    }
    short = {word[:size] for word in words for size in range(2, min(len(word), 6))}
    words |= {word for word in short if not lexicon.is_ordinary(word)}
    return set(map(concept_of, words))
