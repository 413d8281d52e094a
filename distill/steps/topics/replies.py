"""The replies that several users of one topic were given: a playbook that needs no tool calls.

A reply is published in wording that enough users were each given. What differs from one of them to
the next, such as a name, a place or a sum, is left as a gap.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median

from distill.steps.step import Record
from distill.steps.topics.wording import could_be_name
from distill.text.english import lexicon
from distill.text.english.concepts import WORD, has_substance
from distill.text.english.privacy import GAP
from distill.text.english.titles import stems_of
from distill.text.english.words import is_negated

MAX_REPLIES = 5
MAX_WORDINGS_TRIED = 60
RUN_WORDS = 3
"""A word is kept if it stands in a run of so many that enough users were given."""
MIN_KEPT_SHARE = 0.7
MIN_OVERLAP = 0.7
"""A sentence says the same as a reply if it has this share of its concepts, and its figures."""
MAX_DIGITS = 2
"""Enough for "within 14 days", and too few for a code."""

Run = tuple[str, ...]


@dataclass(frozen=True)
class _Given:
    user: str
    position: float
    """From 0 to 1, through the replies of its conversation."""
    text: str
    stems: frozenset[str]
    is_negated: bool


def usual_replies(given: Iterable[tuple[str, Sequence[str]]], min_users: int) -> list[Record]:
    """From each conversation's user and reply sentences. They come in their usual order."""
    sentences = [
        _Given(user, at / len(texts), text, stems_of(text), is_negated(text))
        for user, texts in given
        for at, text in enumerate(texts)
    ]
    found: list[tuple[float, float, Record]] = []
    for wording in _shared_wordings(sentences, min_users):
        stems, negated = stems_of(wording), is_negated(wording)
        figures = {stem for stem in stems if stem[0].isdigit()}
        alike = [
            each
            for each in sentences
            if len(stems & each.stems) >= MIN_OVERLAP * len(stems)
            and each.is_negated == negated
            and figures <= each.stems
        ]
        if (users := len({each.user for each in alike})) >= min_users:
            place = median(each.position for each in alike)
            # A question only gathers details, and a longer reply says more.
            worth = users * len(stems) ** 0.5 * (0.5 if wording.endswith("?") else 1)
            found.append((worth, place, {"text": wording, "users": users}))
            counted = set(alike)
            sentences = [each for each in sentences if each not in counted]
    best = sorted(found, key=lambda each: -each[0])[:MAX_REPLIES]
    return [reply for _, _, reply in sorted(best, key=lambda each: each[1])]


def _shared_wordings(sentences: Sequence[_Given], min_users: int) -> list[str]:
    """The most widely given first."""
    runs = {text: _runs(text) for text in dict.fromkeys(each.text for each in sentences)}
    users: defaultdict[Run, set[str]] = defaultdict(set)
    for each in sentences:
        for run in runs[each.text]:
            users[run].add(each.user)
    support: dict[str, float] = {}
    for text, own in runs.items():
        shared = [at for at, run in enumerate(own) if len(users[run]) >= min_users]
        if wording := _with_gaps(text, {at + n for at in shared for n in range(RUN_WORDS)}):
            mean_users = sum(len(users[own[at]]) for at in shared) / len(own)
            support[wording] = max(support.get(wording, 0), mean_users)
    return sorted(support, key=lambda each: -support[each])[:MAX_WORDINGS_TRIED]


def _runs(text: str) -> list[Run]:
    words = [" ".join(WORD.findall(lexicon.plain(piece))) for piece in text.split()]
    return [tuple(words[at : at + RUN_WORDS]) for at in range(len(words) - RUN_WORDS + 1)]


def _with_gaps(text: str, shared: set[int]) -> str:
    """Nothing if its start or too much else is gone, or if a gap would turn its sense around."""
    pieces = [
        piece if at in shared and not _is_particular(piece, opens=not at) else GAP
        for at, piece in enumerate(text.split())
    ]
    if pieces[:1] == [GAP] or len(pieces) - pieces.count(GAP) < MIN_KEPT_SHARE * len(pieces):
        return ""
    merged = (GAP if piece == GAP else " ".join(run) for piece, run in groupby(pieces))
    wording = " ".join(merged).replace("“", '"').replace("”", '"')
    return wording if has_substance(wording) and is_negated(wording) == is_negated(text) else ""


def _is_particular(piece: str, opens: bool) -> bool:
    """Inside a sentence even an ordinary word is a name if it has a capital: "ask for Mark"."""
    words = [word for word in WORD.findall(piece) if not lexicon.is_small_word(word)]
    is_named = not opens and any(
        word.istitle() and not lexicon.is_capitalised_by_rule(word) for word in words
    )
    return is_named or any(map(could_be_name, words)) or sum(map(str.isdigit, piece)) > MAX_DIGITS
