"""How much a conversation resembles a study's cases, which decides whether it is read at all."""

from collections.abc import Iterable, Sequence

from distill.analysts.jobs.read_case import Line, Question
from distill.models.encoders import Vectors
from distill.snapshot.terms import terms
from distill.text.sentences import sentences

MAX_SENTENCES = 60
MAX_SENTENCE_CHARACTERS = 400
SHARED_WORD = 0.1
"""What a word in common with `about` adds to a likeness."""


def descriptions(about: str, questions: Iterable[Question]) -> list[str]:
    """What a case may sound like: as `about` has it, or as one of a field's listed answers."""
    listed = (value for each in questions if not each.is_outcome for value in each.values)
    return [about, *(f"{about.rstrip('.')}: {value}" for value in listed if len(terms(value)))]


def telling_sentences(lines: Sequence[Line]) -> list[str]:
    """Both sides', since only the reply may name the matter. Of a long talk, the user's first."""
    spoken = sorted((e for e in lines if e.role != "tool"), key=lambda each: each.role != "user")
    found = (each[:MAX_SENTENCE_CHARACTERS] for line in spoken for each in sentences(line.text))
    return list(dict.fromkeys(found))[:MAX_SENTENCES]


def likeness_to(about: str, described: Vectors, texts: Sequence[str], said: Vectors) -> float:
    """How near any of a conversation's sentences comes to any description of a case."""
    if not texts:
        return -1.0
    shares_word = not set(terms(about)).isdisjoint(terms(" ".join(texts)))
    return round(float((described @ said.T).max()) + SHARED_WORD * shares_word, 3)
