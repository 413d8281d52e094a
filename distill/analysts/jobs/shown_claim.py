"""A checked claim, or the card that it became, as a job shows it to an analyst."""

from dataclasses import dataclass

from distill.text.values import Values


@dataclass(frozen=True, kw_only=True)
class ShownClaim:
    """Each job's payload holds those fields that bear on its question."""

    text: str
    values: Values
    """A chat model reads the text. The local analyst compares these."""
    subject: str
    conversation: int = 0
    """Numbered within the job."""
    day: str | None = None
    """When it was said."""
    is_new: bool = True
    """Whether the job is about it, or it is only there to be compared with."""
    kind: str = "fact"
    key: str = ""
    value: str = ""
    scope: str = ""
    """Of a taste."""
    change: str | None = None
    asserted_by: str = "user"
    person: str | None = None
    """The speaker that it is about, if they have a name."""
