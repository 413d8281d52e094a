"""What the grammar of a study's question says of its answer."""

import re

from distill.text.english import lexicon
from distill.text.english.words import words

_YES_OR_NO = re.compile(r"(?:(was|were|is|are)|did|does|do|has|have|had|will|can) (.+?)\??", re.I)
_FREE_FORM = re.compile(r"\b(?:why|how)\b", re.IGNORECASE)
_KIND = re.compile(
    r"(?:what|which) (?:(?:is|was) (?:[\w ]+['’]s|the|your) (\w+(?: \w+)??)(?: of\b|\?)"
    r"|(?:(?:kind|type|sort) of )?(\w+(?: \w+)??) "
    r"(?:of|is|are|was|were|do|does|did|has|have|will|would)\b)",
    re.IGNORECASE,
)
_COUNTED = re.compile(r"how many (\w+)", re.IGNORECASE)
_UNINFLECTED = lexicon.word_set("cut let put set")
_USERS = lexicon.word_set("""
    applicant buyer caller client customer employee guest member passenger patient person resident
    shopper student subscriber tenant user visitor
""")
_OPPOSITES = {"to": "from", "from": "to", "before": "after", "after": "before"}
_ABSENCE = re.compile(r"(?:no|not|false)\b|un\w+ed$", re.IGNORECASE)


def is_free_form(question: str) -> bool:
    """Whether a clause answers it, and no name of a thing."""
    return bool(_FREE_FORM.match(question))


def is_about_the_user(question: str) -> bool:
    """As "Which plan does the member want?" is. What an assistant offers does not answer it."""
    return any(lexicon.plain(word).removesuffix("'s") in _USERS for word in words(question))


def kind_asked(question: str) -> str | None:
    """The kind of thing that the answer is, such as "city"."""
    match = _KIND.match(question)
    return as_kind(match[1] or match[2]) if match else None


def thing_counted(question: str) -> str | None:
    match = _COUNTED.match(question)
    return as_kind(match[1]) if match else None


def fit_of_preposition(question: str, before: str) -> int:
    """For "Where is it sent to?": 1 for an answer after "to", -1 after "from", and otherwise 0."""
    asked, said = ("".join(words(text.casefold())[-1:]) for text in (question, before))
    return (said == asked) - (said == _OPPOSITES[asked]) if asked in _OPPOSITES else 0


def as_kind(phrase: str) -> str | None:
    """The phrase, if it can name a kind of thing."""
    *_, last = parts = phrase.lower().split()
    is_noun = "NOUN" in lexicon.word_classes(last) and not lexicon.is_small_word(last)
    return " ".join(parts) if is_noun and all(map(lexicon.is_ordinary, parts)) else None


def names_an_absence(value: str) -> bool:
    """As "not booked" holds when nothing happens. It takes somebody to say no for "refused"."""
    return bool(_ABSENCE.match(value.replace("_", " ")))


def as_statement(question: str) -> str | None:
    """From "Was the fee waived?", "The fee was waived." Roughly: a model forgives grammar."""
    match = _YES_OR_NO.fullmatch(question.strip())
    if match is None or " or " in question:
        return None
    parts = match[2].split()
    if match[1] and len(parts) > 1:
        verbs = (n for n, word in enumerate(parts) if n and _is_participle(parts[n - 1], word))
        parts.insert(max(verbs, default=len(parts) - 1), match[1].lower())
    statement = " ".join(parts)
    return f"{statement[0].upper()}{statement[1:]}."


def _is_participle(before: str, word: str) -> bool:
    is_verb = lexicon.word_classes(word) == {"VERB"} or word.endswith("ed") or word in _UNINFLECTED
    return is_verb and not lexicon.is_small_word(before)
