"""How cards, events, preferences and insights are kept."""

from pydantic import Field

from distill.config.section import Section


class PersonalSettings(Section):
    """How cards, events, preferences and insights are kept."""

    half_life_days: float = Field(default=180, gt=0)
    """A memory's claim to be resident halves in this time, counted back from the user's latest
    message. Allergies, boundaries and what a user asked to be remembered never fade."""
    max_resident: int = Field(default=12, ge=0)
    """How many cards and preferences that can fade are resident for a user."""
    expire_trivia_days: int | None = Field(default=None, ge=1)
    """Unimportant memories that were last mentioned this long before the user's latest message
    are left out. Unset, nothing expires."""
    habit_conversations: int = Field(default=3, ge=2)
    """In how many separate conversations a choice must recur to become a preference."""
    reflect_after: float = Field(default=25, gt=0)
    """Reflection happens whenever the importance of a user's new memories, each from 0 to 1, adds
    up to this, and at the end of their history."""
