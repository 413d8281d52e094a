"""The [search] settings, which reach the reader as JSON in the manifest."""

from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Options:
    """distill/config/search.py documents each."""

    relevance_weight: float
    recency_weight: float
    importance_weight: float
    keyword_weight: float
    half_life_days: float
    floor: float
    rerank: bool
    rerank_depth: int
    resident_share: float
    due_days: int
    recent_conversations: int

    @classmethod
    def from_json(cls, settings: dict[str, Any]) -> "Options":
        """Unknown keys are ignored. A field added later needs a default, for older snapshots."""
        return cls(**{f.name: settings[f.name] for f in fields(cls) if f.name in settings})
