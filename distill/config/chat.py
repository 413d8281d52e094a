"""The chat analyst."""

from distill.config.section import Section


class ChatSettings(Section):
    """The chat analyst. Without this table, the local analyst does the work."""

    model: str
    """The model that answers the jobs."""
    base_url: str | None = None
    """An OpenAI-compatible server, if not OpenAI's own."""
