"""The part of a conversation that a small model should read."""

import re
from collections.abc import Sequence

import numpy as np

from distill.analysts.jobs.case_likeness import MAX_SENTENCE_CHARACTERS
from distill.analysts.jobs.read_case import Line
from distill.models.similarity import embed
from distill.text.sentences import sentences
from distill.text.tokens import count_tokens

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[\u0900-\u0dff])+|[^\w\s]")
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


def tokens(text: str) -> list[re.Match[str]]:
    """Words, numbers and marks. In a script without spaces, each character is one."""
    return list(_TOKEN.finditer(text))


def best_lines(lines: Sequence[Line], scores: np.ndarray, max_tokens: int) -> list[Line]:
    """The best that fit, in their order, and never one whose score is minus infinity."""
    chosen, left = list[int](), max_tokens
    for place in np.argsort(-scores, kind="stable").tolist():
        left -= count_tokens(lines[place].text)
        if scores[place] == -np.inf or (chosen and left < 0):
            break
        chosen.append(place)
    return [lines[place] for place in sorted(chosen)]


def in_context(lines: Sequence[Line], place: int) -> list[Line]:
    """A sentence after the question that it answers, since a reply seldom repeats its words."""
    line = lines[place]
    before = [each for each in lines[:place] if each.number < line.number]
    asked = [e for e in before if e.number == before[-1].number and e.text.endswith(("?", "？"))]
    return [*asked[-2:], line] if line.role == "user" else [line]


def relevance(lines: Sequence[Line], subject: str) -> np.ndarray:
    """How near each sentence comes to a subject, or the question that it answers does."""
    near = dict(zip(lines, likeness(lines, subject), strict=True))
    return np.array([max(map(near.__getitem__, in_context(lines, n))) for n in range(len(lines))])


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
