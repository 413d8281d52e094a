"""The words of a sentence that carry its content: stems, names and figures."""

import re
from functools import cache, lru_cache
from typing import Any

from distill.text.english.lexicon import word_set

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
CALENDAR_WORDS = word_set(
    """january february march april may june july august september october november december jan feb
    mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday
    sunday am pm day days week weeks month months year years"""
)
ISO_DATE = re.compile(r"(?<![\w-])\d{4}-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?(?![\w-])")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+(?:['’][a-z]{1,2}\b)?")
_FIGURE = re.compile(r"[$€£]?(?<![\w-])(?:[A-Za-z]+-?){0,3}\d(?:\w|[.,:/-](?=\w))*%?")
_CODE = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w"
    r"|(?<![\w$€£.,-])(?:(?=[\w-]{0,30}\d)(?=[\w-]{0,30}[A-Z])[A-Z\d][\w-]{4,40}"
    r"|\d{2,5}(?:[ -]\d{2,6}){2,4}|\d{3,}-\d{3,}|\d{5,40})(?![\w-]|[.,]\d)"
)
_MEASURE = re.compile(r"\d{1,4}-?[A-Za-z]{1,8}")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without)\b|n['’]t\b", re.I)


@cache
def _stemmer() -> Any:
    import Stemmer

    return Stemmer.Stemmer("english")


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def stem(word: str) -> str:
    return str(_stemmer().stemWord(word.lower()))


def is_content(word: str) -> bool:
    base = re.sub(r"n?['’]t$|['’].*", "", word.lower())
    is_plain = base in FUNCTION_WORDS or base in CALENDAR_WORDS or base in ("ca", "wo")
    return not is_plain and (len(base) > 1 or not base.isascii())


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(_CODE.sub(" ", text)) if is_content(word))


@lru_cache(maxsize=4096)
def names(text: str) -> frozenset[str]:
    """The stems of the capitalised words that do not open a sentence."""
    inner = re.sub(r"(?:^|[.!?:\"“]\s*)[^\W\d_]+", " ", _CODE.sub("0", text))
    return frozenset(stem(w) for w in words(inner) if w[0].isupper() and is_content(w))


@lru_cache(maxsize=4096)
def figures(text: str) -> frozenset[str]:
    """Numbers, amounts, dates and codes, as they are written."""
    return frozenset(each.lower() for each in _FIGURE.findall(_CODE.sub(" ", text)) + codes(text))


def codes(text: str) -> list[str]:
    """E-mail addresses, and account, booking and phone numbers."""
    found = _CODE.findall(ISO_DATE.sub(" ", text))
    return [each for each in found if not _MEASURE.fullmatch(each)]


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def as_key(phrase: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", phrase.lower()))[:6])
