"""How logs are read."""

from distill.config.section import Section


class LogSettings(Section):
    """How logs are read."""

    guests: tuple[str, ...] = ("anonymous", "anon", "guest", "unknown", "visitor")
    """User ids that stand for many people. They count in studies and get no personal memory."""

    def is_guest(self, user: str) -> bool:
        return user.strip().casefold() in {each.casefold() for each in self.guests}
