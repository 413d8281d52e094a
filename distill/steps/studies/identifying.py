"""Fields and values that would tell who somebody is."""

import re
from collections import Counter

from distill.conditions import Value
from distill.config.studies import StudyField
from distill.text.english import lexicon
from distill.text.english.privacy import identifiers

SAMPLE = 200
MIN_ROWS = 20
"""From here on, a column in which nearly every text differs is an id, a name or a remark."""

_PEOPLE = lexicon.ACQUAINTANCES | lexicon.word_set("""
    agent applicant author buyer caller claimant contact customer driver employee guest holder
    member owner passenger patient payee person recipient resident sender student user by
""")
_NAMES = lexicon.word_set("surname forename firstname lastname fullname username nickname")
_NAME_PARTS = lexicon.word_set("first last full given family middle legal account")
_CODES = lexicon.word_set("""
    account card code iban mobile no nr number passport phone pin postcode ref reference ssn
    telephone zip
""")


def identifies_people(
    name: str, field: StudyField, cells: Counter[Value], *, is_implied: bool
) -> bool:
    """Whether a whole field does. `is_implied`: nobody asked for it, it is only a column."""
    texts = [str(cell) for cell in cells if cell not in (None, "")]
    if field.values or not texts:
        return False
    *before, last = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [""]
    sample = sorted(texts)[:: max(1, len(texts) // SAMPLE)]
    all_differ = len(texts) > 0.9 * cells.total()
    if last in ("id", "uuid") and (all_differ or _PEOPLE.intersection(before)):
        return True
    if _most(sample, r"[-+−$€£]?[\d.,'’ ]+(?:[eE][-+]?\d+|[ %€a-z]*)"):
        return _most(sample, r"\+?[\d ]{4,}" if last in _CODES else r"\+?\d{9,}|0\d{5,}")
    is_name = last == "name" and (not before or before[-1] in _PEOPLE | _NAME_PARTS)
    asks_who = re.match(r"who\b", field.question or "", re.IGNORECASE)
    if is_name or asks_who or last in _PEOPLE | _NAMES:
        return 3 * sum(map(_may_be_a_name, sample)) > len(sample)
    if 2 * sum(map(is_identifier, sample)) > len(sample):
        return True
    return is_implied and all_differ and cells.total() >= MIN_ROWS


def is_identifier(value: str) -> bool:
    return bool(identifiers(value))


def _most(texts: list[str], pattern: str) -> bool:
    return 2 * sum(bool(re.fullmatch(pattern, each)) for each in texts) > len(texts)


def _may_be_a_name(value: str) -> bool:
    words = re.findall(r"[^\W\d_]{2,}", value)
    is_full_name = len(words) > 1 and value.istitle() and lexicon.is_proper_noun(words[0])
    return is_full_name or not all(map(lexicon.is_ordinary, words))
