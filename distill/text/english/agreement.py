"""Asking for a yes, and giving one."""

from collections.abc import Collection

from distill.text.cues import any_of
from distill.text.keys import plain_key

_YES = any_of("""
    yes, yeah, yep, confirm, confirmed, proceed, go ahead, please do, do it, sounds good, approve,
    approved, oui, ja, sí, sim
""")
_YES_ALONE = ("ok", "okay", "sure")
_YES_UNSPACED = ("是的", "确认", "好的", "はい")
_ASKING = ("?", "？", "confirm", "proceed")


def asks_for_agreement(text: str) -> bool:
    return any(mark in text.casefold() for mark in _ASKING)


def agrees(reply: str) -> bool:
    is_yes = plain_key(reply) in _YES_ALONE or any(each in reply for each in _YES_UNSPACED)
    return is_yes or bool(_YES.search(reply))


def spell_truth(truth: bool, others: Collection[str]) -> str:
    """As "yes" or "no" where the other values have those words, and else as "true" or "false"."""
    return (("no", "yes") if "yes" in others or "no" in others else ("false", "true"))[truth]
