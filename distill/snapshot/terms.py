"""The terms that a text is indexed and searched by.

They are part of snapshot format 1: a published index holds their hashes, so any change here needs a
new format, and a reader that still has these for the old one.
"""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from distill.wording import without_accents

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"  # Indic vowel signs are not \w
_WORD = re.compile(rf"([{_UNSPACED}]+)|({_LETTER}+)")
_COMPOUND = re.compile(r"[a-z0-9]+(?:[-_./@+,][a-z0-9]+)*")
_AMOUNT = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d\d)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")

STOP_WORDS = frozenset(
    """a about above after again all also am an and any are aren as at be because been before being
    between both but by can could couldn d did didn do does doesn doing don during each for from had
    has hasn have haven having he her here hers herself him himself his how i if in into is isn it
    its itself just ll m may me might more most much must my myself no nor not of on once only or
    other our ours re s shall she should so some such t than that the their theirs them then there
    these they this those through to too until us ve very was wasn we were weren what when where
    which while who whom whose why will with would wouldn you your yours yourself""".split()  # noqa: SIM905
)
_IRREGULAR = dict(
    pair.split(":")
    for pair in """ate:eat became:become began:begin begun:begin bought:buy broke:break broken:break
    brought:bring built:build came:come caught:catch children:child chose:choose chosen:choose
    drank:drink drawn:draw drew:draw driven:drive drove:drive eaten:eat fell:fall felt:feel flew:fly
    flown:fly forgot:forget found:find gave:give given:give gone:go got:get gotten:get grew:grow
    heard:hear held:hold kept:keep knew:know known:know led:lead lost:lose made:make men:man
    met:meet paid:pay ran:run rode:ride said:say sang:sing sat:sit saw:see seen:see sent:send
    shot:shoot slept:sleep sold:sell spent:spend spoke:speak stole:steal stolen:steal swam:swim
    taken:take taught:teach thought:think threw:throw told:tell took:take went:go women:woman
    won:win wore:wear written:write wrote:write""".split()  # noqa: SIM905
)

_stemmer = Stemmer.Stemmer("english")
_stemming = threading.Lock()  # a stemmer serves one thread at a time


def terms(text: str) -> list[str]:
    """Stems without stop words; characters and their pairs in scripts that have no spaces.

    ISO dates are left to `date_terms`: their parts would match every small number.
    """
    found = []
    for unspaced, word in _WORD.findall(_ISO_DATE.sub(" ", _folded(text))):
        if unspaced:
            found += [*unspaced, *(unspaced[n : n + 2] for n in range(len(unspaced) - 1))]
        elif word not in STOP_WORDS:
            found.append(_stem(word))
    return found


def identifier_terms(text: str) -> list[str]:
    """Codes, numbers and addresses taken whole, so that "AB-1234" and "ab1234" are one term."""
    found = []
    for compound in _COMPOUND.findall(_folded(text)):
        if compound.isalpha() or _ISO_DATE.match(compound) or _AMOUNT.fullmatch(compound):
            continue
        plain = re.sub(r"[^a-z0-9@]", "", compound)
        if "@" in plain or (len(plain) >= 5 and not plain.isalpha()):
            found.append(f"#{plain}")
    return found


def date_terms(text: str) -> list[str]:
    """The day and the month of each ISO date in a text."""
    return [f"@{part}" for day in _ISO_DATE.findall(text) for part in (day, day[:7])]


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = without_accents(text.casefold())
    return unicodedata.normalize("NFC", bare)


@lru_cache(maxsize=1 << 15)
def _stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(_IRREGULAR.get(word, word)))
