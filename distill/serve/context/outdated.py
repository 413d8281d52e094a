"""Finding what a superseded card once said in the messages and summaries that still say it."""

import re

import numpy as np

from distill.memory import Memory
from distill.serve.storage.collection import Collection
from distill.snapshot.layout import Flag

MAX_SUPERSEDED = 200


class Outdated:
    def __init__(self, collection: Collection) -> None:
        superseded = ~collection.flagged(Flag.ACTIVE) & collection.of_kind("card", "preference")
        rows = np.flatnonzero(superseded)[-MAX_SUPERSEDED:].tolist()
        self._cards = {card.id: card for card in map(collection.memory, rows)}
        self._signs = [(card, _signs(card)) for card in self._cards.values()]

    def repeated_by(self, memory: Memory, text: str) -> Memory | None:
        """The superseded card, if any, that this text of a memory still asserts."""
        text = text.casefold()
        for card, signs in self._signs:
            if any(sign in text or text in sign for sign in signs) and _repeats(memory, text, card):
                return card
        return None

    def successor(self, card: Memory) -> str:
        """The id of the last of the cards that have replaced one another, or ""."""
        latest = card.id
        for _ in self._cards:
            if latest in self._cards:
                latest = self._cards[latest].data.get("superseded_by", "")
        return latest


def _signs(card: Memory) -> list[str]:
    """A text that holds none of these cannot repeat the card."""
    signs = [card.data.get("value"), *(source.quote for source in card.sources)]
    return [str(sign).casefold() for sign in signs if sign]


def _repeats(memory: Memory, text: str, card: Memory) -> bool:
    said, ended = memory.valid_from, card.valid_to
    cited = {(source.conversation_id, source.message_id) for source in memory.sources}
    for source in card.sources:
        if source.quote and (source.conversation_id, source.message_id) in cited:
            quote = source.quote.casefold()
            if quote in text or text in quote:
                return True
    value = str(card.data.get("value") or "").casefold()
    if len(value) < 3 or value not in text or (said and ended and said > ended):
        return False
    same_talk = {each.conversation_id for each in card.sources} & {each[0] for each in cited}
    whole = re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text)
    return bool(whole and (same_talk or memory.kind != "passage" or not value.isalpha()))
