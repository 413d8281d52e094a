"""Retelling a clause in the third person, so that it stands alone."""

import re

from distill.text.english.grammar import (
    AUXILIARIES,
    has_finite_verb,
    inflect,
    is_adverb,
    is_base_verb,
    is_noun,
    lemmas,
)
from distill.text.english.words import is_content, words

THE_USER = "the user"
_TOKEN = re.compile(r"[^\W_](?:[\w'@/-]|\.(?=\w))*|.", re.DOTALL)
_PAIRED = re.compile(
    r"(?:^|(?<=, ))(((?i:my|our|some|a few) [\w' ]{2,25}?)|(?!S?[Hh]e\b)[A-Z]\w+)"
    r" and (?:I|me) (?=[a-z])"
)
_SHORT = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}
_SINGULAR = {
    "am": "is",
    "are": "is",
    "were": "was",
    "have": "has",
    "do": "does",
    "don't": "doesn't",
    "dont": "doesn't",
    "haven't": "hasn't",
    "aren't": "isn't",
    "cant": "can't",
}
_SAME_IN_THE_PAST = frozenset(
    ("put", "set", "quit", "hit", "cut", "hurt", "let", "read", "found", "saw", "felt", "fell")
)
_FIRST = {
    "subject": ("i", "we"),
    "owner": ("my", "our"),
    "object": ("me", "us"),
    "owned": ("mine", "ours"),
    "self": ("myself", "ourselves"),
}
_SECOND = {"subject": ("you",), "owner": ("your",), "owned": ("yours",), "self": ("yourself",)}
_AGAIN = {
    "subject": "they",
    "owner": "their",
    "object": "them",
    "owned": "theirs",
    "self": "themselves",
}


def retold(text: str, speaker: str, listener: str) -> str:
    """ "I love my job" as "The user loves their job". Each party is named once, then is "they"."""
    text = re.sub(r"\b(?:i|I)(m|ve)\b", r"I'\1", text.replace("’", "'"))
    text = re.sub(
        r"\b(i|we|you)'(m|re|ve|ll|d)\b",
        lambda m: f"{m[1]} {_SHORT[m[2].lower()]}",
        text,
        flags=re.I,
    )
    text = re.sub(r"\b([Ww]e) (?:all|both) ", r"\1 ", text)
    text = _PAIRED.sub(lambda m: f"I and {m[1][0].lower() if m[2] else m[1][0]}{m[1][1:]} ", text)
    tokens = _TOKEN.findall(text)
    latest = None
    for at, token in enumerate(tokens):
        party, case = _pronoun(token, speaker, listener)
        if party is None:
            continue
        before = "".join(tokens[max(0, at - 2) : at]).strip().lower()
        if token.lower() == "you" and not _acts(tokens, at, before):
            case = "object"
        if party == latest or case == "self":
            tokens[at] = _AGAIN[case]
            if case == "subject":
                _agree(tokens, at, {"am": "are", "was": "were"}, singular=False)
        else:
            tokens[at] = f"{party}'s" if case in ("owner", "owned") else party
            if case == "subject":
                _agree(tokens, at, _SINGULAR, singular=True)
        latest = party
    return "".join(tokens)


def has_own_subject(text: str) -> bool:
    """Not "got my own flat", which has none, or "we met at school", which is of two people."""
    said = [word.lower().partition("'")[0] for word in words(text) if not is_adverb(word)]
    if len(said) < 2 or not {"we", "us", "ourselves"}.isdisjoint(said):
        return False
    opens_with_a_verb = (
        "VERB" in lemmas(said[0]) and is_content(said[0]) and said[1] not in AUXILIARIES
    ) or said[0] in ("got", "had", "went", "been", "getting", "going", "have", "am", "was")
    return not opens_with_a_verb and (has_finite_verb(text) or said[0] in ("i", "im", "ive"))


def is_safe_to_retell(text: str) -> bool:
    """Not if a word may only look like a pronoun: "type I diabetes", "a salt mine", "Call Me"."""
    if re.search(r"\b(?:s?he|you|they) and i\b", text, re.I):
        return False
    tokens = _TOKEN.findall(text.replace("’", "'"))
    for at, token in enumerate(tokens):
        before = "".join(tokens[max(0, at - 2) : at]).strip().lower()
        if token == "I" and before.isalpha() and is_noun(before):
            verb = _verb_after(tokens, at)
            if verb is None or not (
                "VERB" in lemmas(tokens[verb]) or tokens[verb].lower() in AUXILIARIES
            ):
                return False
        is_thing = (
            token == "mine" and before.isalpha() and (before in ("a", "the") or is_noun(before))
        )
        if is_thing or (
            before.isalpha() and token in ("Me", "My", "We", "Us", "Our", "You", "Your")
        ):
            return False
    return True


def as_sentence(text: str) -> str:
    text = " ".join(text.split()).rstrip(" ,;:.!")
    is_address = "@" in text.partition(" ")[0]
    return f"{text}." if is_address else f"{text[:1].upper()}{text[1:]}."


def _pronoun(token: str, speaker: str, listener: str) -> tuple[str | None, str]:
    if token != "US":
        for party, forms in ((speaker, _FIRST), (listener, _SECOND)):
            for case, spellings in forms.items():
                if token.lower() in spellings:
                    return party, case
    return None, ""


def _acts(tokens: list[str], at: int, before: str) -> bool:
    """Whether this "you" is a subject."""
    opens = not before.isalpha() or before in (
        "and",
        "but",
        "so",
        "if",
        "when",
        "that",
        "since",
        "see",
        "as",
    )
    verb = _verb_after(tokens, at)
    return verb is not None and (tokens[verb].lower() in AUXILIARIES or opens)


def _verb_after(tokens: list[str], at: int) -> int | None:
    for later in range(at + 1, min(at + 9, len(tokens))):
        if not tokens[later].isspace() and not is_adverb(tokens[later]):
            return later if tokens[later][0].isalpha() else None
    return None


def _agree(tokens: list[str], subject: int, irregular: dict[str, str], singular: bool) -> None:
    at = _verb_after(tokens, subject)
    if at is None:
        return
    verb = tokens[at].lower()
    if verb == "and":
        return  # one of a pair
    if verb in irregular:
        tokens[at] = irregular[verb]
    elif singular and _is_present(verb):
        tokens[at] = inflect(verb, "VBZ")
    else:
        return
    for later in range(at + 1, len(tokens) - 2) if singular else ():
        if tokens[later].lower() in ("to", "i", "we", "will", "would"):
            break
        second = _verb_after(tokens, later) if tokens[later] in ("and", "but") else None
        if second and _is_second_verb(tokens[second], "".join(tokens[second + 1 : second + 3])):
            tokens[second] = irregular.get(tokens[second]) or inflect(tokens[second], "VBZ")


def _is_present(verb: str) -> bool:
    return is_base_verb(verb) and verb not in AUXILIARIES and verb not in _SAME_IN_THE_PAST


def _is_second_verb(word: str, after: str) -> bool:
    takes_object = after.strip() in ("to", "a", "an", "the", "my", "as", "at")
    return word in _SINGULAR or (_is_present(word) and (takes_object or "NOUN" not in lemmas(word)))
