"""Where a text's sentences begin and end."""

import re

_SENTENCE_END = re.compile(r"""[.!?…]+["'”’)\]]*(?=\s)|[。！？]+["”’」]*|\n""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Mx|Dr|Prof|St|Mt|Jr|Sr|Apt|vs|approx|e\.g|i\.e|U\.S|[A-HJ-Z])|^\d{1,2})\.$"
)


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
