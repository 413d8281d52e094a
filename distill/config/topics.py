"""How topic trees and the entity graph are built."""

from distill.config.section import Section


class TopicSettings(Section):
    """How topic trees and the entity graph are built."""
