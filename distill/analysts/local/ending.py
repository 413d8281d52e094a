"""Which sentences of a conversation say how it ended."""

from collections.abc import Sequence
from typing import NamedTuple

from distill.analysts.local.read_case import acts
from distill.text.english import concepts
from distill.text.english.name_phrases import name_spans

MAX_READ = 10
"""How many of the assistant's last sentences the classifier reads."""
OPENING_SENTENCES = 4
"""A decision comes early in its message."""
LONG_MESSAGE_SENTENCES = 15
"""A longer message is advice or a piece of work, and its opening says which."""
MIN_CHANCE = 0.6
REPLY_SENTENCES = 2


class Said(NamedTuple):
    message: int
    by_assistant: bool
    text: str


class Decision(NamedTuple):
    at: int
    is_refusal: bool


def ending_of(said: Sequence[Said]) -> list[int]:
    """The positions of the last decision or, with none, of the last proposal and its answer."""
    messages: dict[int, list[int]] = {}
    for at, each in enumerate(said):
        messages.setdefault(each.message, []).append(at)
    replies = [own for own in messages.values() if said[own[0]].by_assistant]
    if replies and len(replies[-1]) > LONG_MESSAGE_SENTENCES:
        return [at for at in replies[-1] if concepts.has_substance(said[at].text)][:1]
    readable = [at for own in replies for at in own[:OPENING_SENTENCES]]
    decided = _last_decision(said, [at for at in readable if _may_decide(said[at].text)])
    later = range(decided.at + 1 if decided else 0, len(said))
    proposed = [at for at in later if _is_concrete(said[at].text)]
    if decided:
        # The matter is open again if the user goes on, or if an offer follows a refusal.
        if not any(decided.is_refusal or not said[at].by_assistant for at in proposed):
            return [decided.at]
    elif not proposed:
        proposed = [at for at in readable or later if concepts.has_substance(said[at].text)]
    if not proposed:
        return []
    last = said[proposed[-1]].message
    following = [own for number, own in messages.items() if number > last]
    # The user's own proposal is answered by the assistant, and then taken or left by the user.
    answers = following[: 1 if said[proposed[-1]].by_assistant else 2]
    return [
        *([decided.at] if decided else []),
        *[at for at in proposed if said[at].message == last][-REPLY_SENTENCES:],
        *(at for own in answers for at in own[:REPLY_SENTENCES]),
    ]


def _last_decision(said: Sequence[Said], positions: Sequence[int]) -> Decision | None:
    for at in reversed(positions[-MAX_READ:]):
        (chances,) = acts.acts_of([said[at].text])
        if chances[[acts.DONE, acts.REFUSED, acts.PENDING]].sum() >= MIN_CHANCE:
            return Decision(at, bool(chances.argmax() == acts.REFUSED))
    return None


def _may_decide(sentence: str) -> bool:
    return not sentence.endswith("?") and bool(concepts.concepts(sentence))


def _is_concrete(sentence: str) -> bool:
    has_detail = any(map(str.isdigit, sentence)) or any(start for start, _ in name_spans(sentence))
    return has_detail and concepts.has_substance(sentence)
