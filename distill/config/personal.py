"""How cards, events, preferences and insights are kept."""

import difflib

from pydantic import Field, field_validator

from distill.config.card_schema import CardField, CardSchema, Preset, load_preset
from distill.config.section import Section
from distill.config.subject_names import CATEGORIES, COVERS


class PersonalSettings(Section):
    """How cards, events, preferences and insights are kept."""

    half_life_days: float = Field(default=180, gt=0)
    """A memory's claim to be resident halves in this time, counted back from the user's latest
    message. Allergies, standing orders, the name and what a user asked to be remembered never
    fade."""
    max_resident: int = Field(default=12, ge=0)
    """How many cards and preferences make up a speaker's profile. Only allergies and what the
    speaker has forbidden for good can exceed it."""
    expire_trivia_days: int | None = Field(default=None, ge=1)
    """Unimportant memories that were last mentioned this long before the user's latest message
    are left out. Unset, nothing expires."""
    habit_conversations: int = Field(default=3, ge=2)
    """In how many separate conversations a choice must recur to become a preference."""
    reflect_after: float = Field(default=25, gt=0)
    """Reflection happens whenever the importance of a user's new memories, each from 0 to 1, adds
    up to this, and at the end of their history."""
    preset: Preset | None = None
    """A ready schema for cards: "personal_assistant", "support_desk" or "coding_agent". Your own
    `fields` and `never_keep` add to it, and your `guidance` replaces its own."""
    never_keep: tuple[str, ...] = ()
    """Subjects that give no card or preference, such as "identity.document", or whole categories,
    such as "health". Passages and summaries still hold the words."""
    guidance: str | None = Field(default=None, min_length=1, max_length=600)
    """A line on what is worth keeping in this app, and what is not. Only a chat model reads it."""
    fields: dict[str, CardField] = Field(default_factory=dict, max_length=50)
    """A card field of the app's own. Its cards are in the category "fields"."""

    @property
    def card_schema(self) -> CardSchema:
        own = CardSchema(fields=self.fields, never_keep=self.never_keep, guidance=self.guidance)
        return load_preset(self.preset).extended(own) if self.preset else own

    @field_validator("never_keep")
    @classmethod
    def _are_subjects(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name not in COVERS:
                close = [each for each in COVERS if each.endswith(f".{name}")]
                close += difflib.get_close_matches(name.lower(), COVERS, n=1, cutoff=0.75)
                known = f"The categories are {', '.join(CATEGORIES)}"
                advice = f"Did you mean {close[0]!r}?" if close else known
                raise ValueError(f"{name!r:.60} is no subject or category. {advice}")
        return names

    @field_validator("fields")
    @classmethod
    def _have_plain_names(cls, fields: dict[str, CardField]) -> dict[str, CardField]:
        if odd := [name for name in fields if not name.isidentifier() or len(name) > 64]:
            raise ValueError(
                f"{odd[0]!r:.80} cannot name a field: use up to 64 letters, digits and "
                "underscores, starting with a letter"
            )
        return fields
