"""Four views of a user's cards, from the fewest tokens to the most detail."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from distill.errors import UsageError
from distill.memory import Memory
from distill.times import EARLIEST, to_iso

MODES = ("simple", "enhanced", "json", "advanced")


def card_view(memories: Sequence[Memory], mode: str = "advanced") -> Any:
    """One user's active cards as plain JSON. Memories of other kinds are ignored.

    simple: a list of sentences. enhanced: a list of paragraphs, one for each person and category.
    json: {category: {subcategory: {key: value}}}. advanced: the same, with whole cards as values.
    """
    if mode not in MODES:
        raise UsageError(f"There is no card mode {mode!r}. Modes: {', '.join(MODES)}.")
    active = (each for each in memories if each.kind == "card" and each.status == "active")
    cards = sorted(active, key=lambda card: (card.valid_from or EARLIEST, card.id))
    if mode == "simple":
        return [card.text for card in cards]
    if mode == "enhanced":
        return _paragraphs(cards)
    return _tree(cards, _whole if mode == "advanced" else lambda card: card.data["value"])


def _paragraphs(cards: Sequence[Memory]) -> list[str]:
    groups = defaultdict(list)
    for card in cards:
        data = card.data
        groups[data["relationship"] != "self", data["person"], data["category"]].append(card)
    return [
        f"{category.capitalize()} ({person}): {_paragraph(group)}"
        for (_, person, category), group in sorted(groups.items())
    ]


def _paragraph(cards: Sequence[Memory]) -> str:
    """The cards' sentences, each run of them followed by the occasion that they share."""
    occasions = defaultdict(list)
    for card in cards:
        occasions[card.data["backstory"]].append(card.text)
    return " ".join(
        " ".join([*texts, f"({backstory})"] if backstory else texts)
        for backstory, texts in occasions.items()
    )


def _tree(cards: Sequence[Memory], leaf: Callable[[Memory], Any]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    uses: dict[tuple[str, str, str], int] = defaultdict(int)
    for card in cards:
        category, subcategory, key = (card.data[n] for n in ("category", "subcategory", "key"))
        branch = tree.setdefault(category, {}).setdefault(subcategory, {})
        name = key
        while name in branch:  # a second car must not hide the first
            uses[category, subcategory, key] += 1
            name = f"{key}_{uses[category, subcategory, key] + 1}"
        branch[name] = leaf(card)
    return tree


def _whole(card: Memory) -> dict[str, Any]:
    shown = ("value", "person", "relationship", "backstory", "asserted_by", "importance")
    optional = ("dates", "conflicts", "sensitivity")
    return {
        "id": card.id,
        "text": card.text,
        **{name: card.data.get(name) for name in shown},
        "valid_from": to_iso(card.valid_from),
        **{name: card.data[name] for name in optional if card.data.get(name)},
    }
