"""An app's own schema for cards: its fields, what it must not keep, and its guidance."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from distill.config.section import Section

PRESETS = Path(__file__).with_name("presets")
Preset = Literal["personal_assistant", "support_desk", "coding_agent"]


class CardField(Section):
    """One thing that the app wants to know of each user."""

    description: str = Field(min_length=3, max_length=200)
    """What the value is, in words that "is" and a value can follow, such as "The plan that the
    user is on". A unit in it, such as "in euros", is what numbers are converted to."""
    type: Literal["text", "number", "date"] = "text"
    """What `value` is in the card: a string, a number, or a day in ISO form."""
    values: tuple[str, ...] = Field(default=(), max_length=100)
    """The only values that a text may have. Left out: any."""
    many: bool = False
    """Whether several values hold at once. Otherwise a new one supersedes the old."""
    resident: bool = True
    """Whether its cards may be in the profile, which goes into every context."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.values and self.type != "text":
            raise ValueError(f'a field of type "{self.type}" takes no `values`')
        if len({value.strip().casefold() for value in self.values} - {""}) < len(self.values):
            raise ValueError("`values` holds an empty value, or the same value twice")
        return self


class CardSchema(Section):
    fields: dict[str, CardField] = Field(default_factory=dict)
    never_keep: tuple[str, ...] = ()
    guidance: str | None = None

    def extended(self, own: "CardSchema") -> "CardSchema":
        """Switching off one more subject must not switch the preset's on again."""
        return CardSchema(
            fields=self.fields | own.fields,
            never_keep=tuple(sorted({*self.never_keep, *own.never_keep})),
            guidance=own.guidance or self.guidance,
        )


@cache
def load_preset(name: Preset) -> CardSchema:
    text = (PRESETS / f"{name}.toml").read_text(encoding="utf-8")
    return CardSchema.model_validate(tomllib.loads(text))
