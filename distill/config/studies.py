"""Studies: what to count, and which decisions to explain."""

from pydantic import ConfigDict

from distill.config.section import Section


class Study(Section):
    """What to count, or which decision to explain."""

    model_config = ConfigDict(extra="allow")

    name: str


class DiscoverySettings(Section):
    """How studies are found where none is declared."""
