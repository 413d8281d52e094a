"""The views of a user's cards."""

from collections.abc import Sequence
from typing import Any

from distill.memory import Memory


def card_view(memories: Sequence[Memory], mode: str = "advanced") -> Any:
    """One user's active cards as plain JSON. The default is {category: {subcategory: {key: card}}}."""
    return {}
