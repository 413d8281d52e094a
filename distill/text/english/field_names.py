"""What the name of a field or a column says of its values."""

from distill.text.english import lexicon
from distill.text.english.tiers import tiers_of
from distill.text.keys import words_of
from distill.wording import label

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
_SENSITIVE = lexicon.word_set("""
    address allergy birth caste citizenship conviction criminal debt diagnosis disability disease
    email ethnicity faith gender health illness immigration income medical medication nationality
    orientation password political pregnancy race religion salary sex sexuality symptom union
""")


def holds_ids(name: str) -> bool:
    return _last_word(name) in ("id", "uuid")


def holds_ids_of_people(name: str) -> bool:
    return holds_ids(name) and not _PEOPLE.isdisjoint(words_of(name))


def holds_codes(name: str) -> bool:
    """Such as phone and account numbers."""
    return _last_word(name) in _CODES


def holds_people(name: str, question: str) -> bool:
    *before, last = words_of(name) or [""]
    is_name = last == "name" and (not before or before[-1] in _PEOPLE | _NAME_PARTS)
    return is_name or last in _PEOPLE | _NAMES or words_of(question)[:1] == ["who"]


def is_sensitive(name: str) -> bool:
    words = {form for word in words_of(name) for form in (word, word.removesuffix("s"))}
    return bool(words & _SENSITIVE or tiers_of(label(name)))


def _last_word(name: str) -> str:
    return "".join(words_of(name)[-1:])
