"""How cards, events, preferences and insights are kept."""

from distill.config.section import Section


class PersonalSettings(Section):
    """How cards, events, preferences and insights are kept."""
