"""What a summary is made from, and what it is made of."""

import re
from dataclasses import dataclass

from pydantic import BaseModel

_DAY = re.compile(r" (?:said|asked) on (\d{4}-\d\d-\d\d): “")


def day_said(sentence: str) -> str:
    """The day in a sentence of the local analyst's, or nothing."""
    found = _DAY.search(sentence)
    return found[1] if found else ""


@dataclass(frozen=True, slots=True)
class Line:
    """One piece of the text to summarise."""

    number: int
    """What a summary cites it by. Lines from one source share a number."""
    text: str
    speaker: str = ""
    """Empty if the text is a sentence of another summary, and so stands by itself."""
    heading: str = ""
    """The day on which it was said, or the title of the summary that it is from."""
    asked: str = ""
    """The question that it answers."""


class Sentence(BaseModel):
    text: str
    cites: list[int]


class Summary(BaseModel):
    title: str
    sentences: list[Sentence]

    @property
    def body(self) -> str:
        """The sentences as one text. Quotations in a row share their day and their "Ana said"."""
        parts, before, last_day = [], None, ""
        for sentence in self.sentences:
            frame, mark, quote = sentence.text.rpartition(": “")
            day = day_said(sentence.text)
            if mark and frame == before:
                parts.append(f"“{quote}")
            else:
                parts.append(sentence.text.replace(f" on {day}: “", ": “", day == last_day))
            before, last_day = frame if mark else None, day
        return " ".join(parts)

    @property
    def cites(self) -> list[int]:
        return sorted({number for sentence in self.sentences for number in sentence.cites})
