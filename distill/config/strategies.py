"""How strategies are learned from agents' runs."""

from distill.config.section import Section


class StrategySettings(Section):
    """How strategies are learned from agents' runs."""
