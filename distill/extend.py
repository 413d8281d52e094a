"""What another package needs to add a log format or a step. See docs/extending.md.

A plug-in is named by its entry point, and its version is that of the package that provides it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from distill.memory import Source

__all__ = ["Finding", "LogFormat", "Source", "Step"]


@dataclass(frozen=True, kw_only=True)
class LogFormat:
    """Register it in the entry point group `distill.formats`."""

    recognise: Callable[[dict[str, Any]], bool]
    """Whether a JSON object or a row of a table is of this format. It is asked of every record."""
    read: Callable[[dict[str, Any]], Iterable[dict[str, Any]]]
    """The conversations in a recognised record, each as one line of the native log."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something that a step learned of one user."""

    text: str
    """One sentence that an agent can use without its context."""
    sources: Sequence[Source]
    """The messages that it rests on, each with a quote. The first gives the finding its id."""
    data: Mapping[str, Any] = field(default_factory=dict)
    """JSON values, published as the memory's `data["details"]`."""


@dataclass(frozen=True, kw_only=True)
class Step:
    """Register it in the entry point group `distill.steps`."""

    find: Callable[[list[dict[str, Any]]], Iterable[Finding]]
    """Is given all of one user's conversations in time order, as lines of the native log.

    Each message also has "prose": its speaker's own words, without markup.
    """
