"""What an operator can show for an erasure. It is printed, and stored nowhere."""

from dataclasses import dataclass, field


@dataclass
class Receipt:
    conversations: int = 0
    """Erased whole."""
    messages: int = 0
    """With a span erased."""
    snapshot: str | None = None
    deleted_snapshots: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    """Requests that named nothing stored, and why."""
    withdrawn: list[str] = field(default_factory=list)
    """Steps whose memories are missing until a run can make them again."""
    not_reached: list[str] = field(default_factory=list)
    """Copies that distill cannot delete."""
    unfinished: str | None = None
    """Why some of it is still to do, as at a publish URL that is down. Every run tries again."""
