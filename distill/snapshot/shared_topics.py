"""What a shared topic's figures mean and how they are worded, for writer and reader alike."""

from collections.abc import Mapping
from typing import Any

GROWTH_DEVIATIONS = 2


def has_risen(before: int, now: int) -> bool:
    """Whether a count has risen by more than chance would explain."""
    return bool(now - before > GROWTH_DEVIATIONS * (now + before) ** 0.5)


def outcomes_and_replies(data: Mapping[str, Any]) -> list[str]:
    """A sentence for each that the topic has. Snapshots of earlier versions have neither."""
    sentences = []
    if outcomes := data.get("outcomes"):
        counts = ", ".join(f"{outcome} {count}" for outcome, count in outcomes.items())
        sentences.append(f"Recorded outcomes, of all {data['size']} conversations: {counts}.")
    if replies := data.get("replies"):
        given = (f"“{each['text']}” ({each['users']} users)" for each in replies)
        sentences.append(f"Usual replies: {'; '.join(given)}.")
    return sentences
