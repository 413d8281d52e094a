"""The part of a conversation that a small model should read."""

import re
from collections.abc import Sequence

import numpy as np

from distill.analysts.jobs.read_case import Line
from distill.models.similarity import embed
from distill.text.sentences import sentences
from distill.text.tokens import count_tokens

MAX_TOKENS = 160
MAX_SENTENCE_CHARACTERS = 400
CONTEXT = (0, 1, -1, 2)
"""With a sentence come its neighbours: an answer seldom repeats the words of its question."""

_REPAIR = re.compile(
    r"\b(?:sorry,? no|no,? (?:sorry|wait)|wait,? no|i meant?|correction|(?:scratch|make) that"
    r"|my (?:mistake|bad)|oops|typo|on second thoughts?)\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"\b(?:no|not|never|but|instead|actually|rather)\b|n['’]t\b", re.IGNORECASE)


def in_sentences(lines: Sequence[Line]) -> list[Line]:
    return [
        line._replace(text=sentence[start : start + MAX_SENTENCE_CHARACTERS])
        for line in lines
        for sentence in sentences(line.text)
        for start in range(0, len(sentence), MAX_SENTENCE_CHARACTERS)
    ]


def excerpt(lines: Sequence[Line], subject: str) -> list[Line]:
    """Sentences in their order: all of a short conversation, else those around the subject."""
    pieces = in_sentences(lines)
    sizes = [count_tokens(each.text) for each in pieces]
    if sum(sizes) <= MAX_TOKENS:
        return pieces
    chosen: dict[int, int] = {}
    for best in np.argsort(-likeness(pieces, subject), kind="stable").tolist():
        for place in (best + step for step in CONTEXT if 0 <= best + step < len(pieces)):
            if sum(chosen.values()) >= MAX_TOKENS:
                return [pieces[each] for each in sorted(chosen)]
            chosen[place] = sizes[place]
    return pieces


def likeness(lines: Sequence[Line], subject: str) -> np.ndarray:
    return np.asarray(embed([each.text for each in lines]) @ embed([subject])[0])


def transcript(lines: Sequence[Line]) -> str:
    parts, number = [], None
    for line in lines:
        parts.append(
            f" {line.text}" if line.number == number else f"\n{line.role.title()}: {line.text}"
        )
        number = line.number
    return "".join(parts).strip()


def mentions(text: str, value: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.IGNORECASE))


def has_doubt(lines: Sequence[Line]) -> bool:
    """Whether a value in these lines may be one that is denied."""
    return any(_DOUBT.search(each.text) for each in lines)


def after_repairs(lines: Sequence[Line], values: Sequence[str]) -> list[Line]:
    """Without what a speaker took back, as in "It's red. Sorry, no: blue."

    Models believe the whole sentence that was a slip, not the fragment that corrects it.
    """
    kept: list[Line] = []
    for line in lines:
        repair = _REPAIR.search(line.text) if line.role == "user" else None
        new = [v for v in values if repair and mentions(line.text[repair.end() :], v)]
        if repair and len(new) == 1:
            kept.append(line._replace(text=line.text[: repair.start()]))
            others = "|".join(re.escape(each) for each in values if each != new[0])
            slip = re.compile(rf"(?<!\w)(?:{others})(?!\w)", re.IGNORECASE)
            slipped = [n for n, each in enumerate(kept) if others and slip.search(each.text)]
            if slipped:
                at = slipped[-1]
                kept[at] = kept[at]._replace(text=slip.sub(lambda _: new[0], kept[at].text))  # noqa: B023
                continue
            kept.pop()
        kept.append(line)
    return kept
