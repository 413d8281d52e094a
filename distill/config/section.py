"""The base of every table in distill.toml."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Refuses unknown keys. A field's docstring is its entry in the manual and in `init`."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
