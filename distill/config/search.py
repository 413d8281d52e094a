"""How the reader ranks memories and builds contexts."""

from typing import Any, Literal

from pydantic import Field, model_validator

from distill.config.section import Section
from distill.model_names import RERANKER_MODEL

CLASSIC_WEIGHTS = {"relevance_weight": 1.0, "recency_weight": 0.5, "importance_weight": 0.5}


class SearchSettings(Section):
    """How the reader ranks memories and builds contexts. They are published with the snapshot."""

    preset: Literal["measured", "classic"] = "measured"
    """The preset "classic" makes the three weights 1, 0.5 and 0.5, except any that are set."""
    relevance_weight: float = Field(default=1.0, gt=0, allow_inf_nan=False)
    """The weight of relevance. Passages and shared memories are ranked by it alone."""
    recency_weight: float = Field(default=0.02, ge=0, allow_inf_nan=False)
    """The weight of recency for cards, events, preferences and insights."""
    importance_weight: float = Field(default=0.05, ge=0, allow_inf_nan=False)
    """The weight of importance for the same kinds."""
    meaning_weight: float = Field(default=1.0, ge=0, le=100)
    """Scales the part that vectors play in relevance. 0 turns it off, as for the next four."""
    keyword_weight: float = Field(default=1.0, ge=0, le=100)
    """Scales the part of BM25. Exact identifiers are found whatever it is."""
    context_weight: float = Field(default=1.0, ge=0, le=100)
    """Scales what a passage gains from the turns around it and from its conversation."""
    citation_weight: float = Field(default=1.0, ge=0, le=100)
    """Scales what a passage gains from the distilled memories that cite it."""
    cue_weight: float = Field(default=1.0, ge=0, le=100)
    """Scales the cues: a speaker or a date that the query names, and a passage's form and voice."""
    half_life_days: float = Field(default=90, gt=0, allow_inf_nan=False)
    """A memory's recency halves in this many days."""
    floor: float = Field(default=0.28, ge=0, le=1)
    """Contexts and tools give nothing below this match, scaled to the history's size. 0: none."""
    rerank: bool = False
    """Whether a cross-encoder reorders the best hits of a search. It takes far more time."""
    reranker: str = RERANKER_MODEL
    """The cross-encoder: a Hugging Face name or a folder."""
    rerank_depth: int = Field(default=20, ge=1, le=1000)
    """How many hits it reads."""
    approximate: bool = True
    """Whether a shared part of 5,000 memories or more is searched by its approximate index."""
    resident_share: float = Field(default=0.12, ge=0, le=1)
    """The share of a context's budget for its resident part. Boundaries may take more."""
    due_days: int = Field(default=60, ge=0, le=3650)
    """What falls due within this many days is resident."""
    recent_conversations: int = Field(default=0, ge=0, le=100)
    """How many of the latest conversations get a line in the resident part."""

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("preset") == "classic":
            return CLASSIC_WEIGHTS | given
        return given
