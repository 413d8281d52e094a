"""How summaries, topic trees and the entity graph are built."""

from typing import Literal

from pydantic import Field

from distill.config.section import Section


class TopicSettings(Section):
    """How summaries, topic trees and the entity graph are built."""

    clustering: Literal["graph", "raptor"] = "graph"
    """How texts are grouped. "raptor" is the paper's UMAP and Gaussian mixtures, and far slower."""
    summary_words: int = Field(default=70, ge=20, le=1000)
    """The longest summary of a topic. A root's or a conversation's may be half as long again."""
    window_tokens: int = Field(default=1500, ge=300)
    """The most text in one of a user's lowest topics. The summariser reads all of it at once."""
    max_children: int = Field(default=10, ge=4)
    """The most sub-topics under one topic."""
    max_conversations: int = Field(default=500, ge=10)
    """The most conversations in one of the lowest shared topics."""
    tiny_tokens: int = Field(default=1000, ge=0)
    """A user who has said no more than this costs no call for their tree or their graph."""
    stale_share: float = Field(default=0.15, ge=0, le=1)
    """A topic is due for a new summary when this share of it is new. With 0, at every change."""
    max_drift: float = Field(default=0.05, gt=0, le=2)
    """A topic's region is clustered again when its centre has moved by this cosine distance."""
    trend_days: int = Field(default=7, ge=1)
    """A shared topic's trend compares this many days, up to the latest log, with those before."""
