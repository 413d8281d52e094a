"""The words of a sentence that carry its content, and their stems."""

import re
import threading
from functools import cache, lru_cache
from typing import Any

from distill.text.english.lexicon import CALENDAR, word_set
from distill.text.figures import without_codes

FUNCTION_WORDS = word_set(
    """a about above actually after again ago all almost already also always am an and another any
    anymore anything anyway are around as at away back be because been before being below between
    both btw but by can cannot could currently did do does doing done down during each either else
    even ever every few finally for from get gets getting go goes going gone gonna got had has have
    having he her here hers herself him himself his how i if in instead into is it its itself just
    last lately least less let lol lot lots many may maybe me might mine more most much must my
    myself neither never new next no nor not nothing now of off oh ok okay on once one ones only
    onto or other others our ours out over own per please pretty quite rather really recently same
    shall she should since so some something soon still such super than that the their theirs them
    themselves then there these they thing things this those though through to today too under
    unless until up upon us usually very via was we well went were what whatever when whenever where
    whether which while who whom whose why will with within without would yeah yes yet you your
    yours yourself user assistant asked answered said asks"""
)
_TIME_WORDS = CALENDAR | word_set("am pm day days week weeks month months year years")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+(?:['’][a-z]{1,2}\b)?")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without)\b|n['’]t\b", re.I)
_stemming = threading.Lock()  # a stemmer serves one thread at a time


@cache
def _stemmer() -> Any:
    import Stemmer

    return Stemmer.Stemmer("english")


def words(text: str) -> list[str]:
    return _WORD.findall(text)


@lru_cache(maxsize=1 << 15)
def stem(word: str) -> str:
    with _stemming:
        return str(_stemmer().stemWord(word.lower()))


def is_content(word: str) -> bool:
    base = re.sub(r"n?['’]t$|['’].*", "", word.lower())
    is_plain = base in FUNCTION_WORDS or base in _TIME_WORDS or base in ("ca", "wo")
    return not is_plain and (len(base) > 1 or not base.isascii())


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(without_codes(text)) if is_content(word))


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def as_key(phrase: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", phrase.lower()))[:6])
