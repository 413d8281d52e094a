"""Plain operations on text that every layer needs."""

import re
import unicodedata
from collections.abc import Iterator

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[A-Za-z]{{1,8}}|\d{{1,3}}|[^\W\d_{_UNSPACED}]{{1,3}}|\S")
_SENTENCE_END = re.compile(r"""[.!?…]+["'”’)\]]*(?=\s)|[。！？]+["”’」]*|\n""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Mx|Dr|Prof|St|Mt|Jr|Sr|Apt|vs|approx|e\.g|i\.e|U\.S|[A-HJ-Z])|^\d{1,2})\.$"
)
_ACCENT = re.compile("[\u0300-\u036f]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def count_tokens(text: str) -> int:
    """An estimate of a chat model's token count that needs no tokenizer."""
    return max(len(_TOKEN.findall(text)), len(text) // 5)


def sentences(text: str) -> list[str]:
    """The text's sentences in order, each an exact substring of it."""
    found, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        tail = text[max(start, end.end() - 8) : end.end()]
        if not _ABBREVIATION.search(tail):
            found.append(text[start : end.end()].strip())
            start = end.end()
    found.append(text[start:].strip())
    return [each for each in found if each]


def printable(text: str) -> str:
    """The text with the characters that would steer a terminal replaced."""
    return _CONTROL.sub("\ufffd", text)


def without_accents(text: str) -> str:
    """The text in compatibility decomposition (NFKD), less its accents."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text))


def strings_in(value: object) -> Iterator[str]:
    """Every string in a JSON value, keys aside."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)
