"""What a summary is made from, and what it is made of."""

from dataclasses import dataclass

from pydantic import BaseModel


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
        """The sentences as one text. Quotations in a row share their "Ana said"."""
        parts, before = [], None
        for sentence in self.sentences:
            frame, mark, quote = sentence.text.partition(": “")
            parts.append(f"“{quote}" if mark and frame == before else sentence.text)
            before = frame if mark else None
        return " ".join(parts)

    @property
    def cites(self) -> list[int]:
        return sorted({number for sentence in self.sentences for number in sentence.cites})
