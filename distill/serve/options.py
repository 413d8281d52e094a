"""The [search] settings, which reach the reader as JSON in the manifest."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from distill.errors import UsageError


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
    meaning_weight: float = 1.0
    context_weight: float = 1.0
    citation_weight: float = 1.0
    cue_weight: float = 1.0
    approximate: bool = True

    @classmethod
    def from_json(cls, settings: dict[str, Any]) -> "Options":
        """Unknown keys are ignored. A field added later needs a default, for older snapshots."""
        return cls(**{f.name: settings[f.name] for f in fields(cls) if f.name in settings})


_POSITIVE = ("relevance_weight", "half_life_days", "rerank_depth")
_SHARES = ("floor", "resident_share")


def checked_overrides(given: Mapping[str, Any]) -> dict[str, Any]:
    """Settings that a caller gave in place of the published ones. The reader has no pydantic."""
    types = {field.name: field.type for field in fields(Options)}
    for name, value in given.items():
        if name not in types:
            raise UsageError(f"There is no search setting {name!r}. Settings: {', '.join(types)}.")
        if types[name] is bool:
            fits = isinstance(value, bool)
        else:
            fits = isinstance(value, int if types[name] is int else int | float)
            fits = (
                fits and math.isfinite(value) and (value > 0 if name in _POSITIVE else value >= 0)
            )
        if not fits or (name in _SHARES and value > 1):
            raise UsageError(f"The search setting `{name}` cannot be {value!r:.40}.")
    return dict(given)
