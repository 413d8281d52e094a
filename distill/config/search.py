"""How the reader ranks memories and builds contexts."""

from distill.config.section import Section


class SearchSettings(Section):
    """How the reader ranks memories and builds contexts."""
