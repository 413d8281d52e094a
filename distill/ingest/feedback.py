"""Votes and scores. All are kept as metadata, and a plain vote becomes the outcome."""

import re
from collections.abc import Sequence
from typing import Any

from distill.ingest.stitching.pieces import Piece
from distill.records.fields import Record, as_text, plain_name

_VOTE = re.compile("rating|feedback|thumb|vote|like|helpful|kto|success|resolved")
_OUTCOMES = {
    **dict.fromkeys(("true", "1", "1.0", "thumbsup", "up", "positive"), "thumbs_up"),
    **dict.fromkeys(("false", "0", "0.0", "-1", "-1.0", "thumbsdown", "down"), "thumbs_down"),
    "negative": "thumbs_down",
}


def score(name: Any, value: Any, comment: Any = None) -> Record:
    entry = {"name": as_text(name), "value": value}
    return entry | {"comment": as_text(comment)} if comment else entry


def with_feedback(piece: Piece, scores: Sequence[Record]) -> Piece:
    piece.feedback += scores
    piece.outcome = outcome_of(scores) or piece.outcome
    return piece


def outcome_of(scores: Sequence[Record]) -> str | None:
    """The last vote. A 1 is a vote only under a name that says so: it may be one star of five."""
    for each in reversed(scores):
        value, name = each["value"], plain_name(each["name"])
        is_stars = "rating" in name and as_text(value)[:1].isdigit()
        if _VOTE.search(name) and not is_stars:
            spelt = as_text(value).lower().replace("_", "")
            if outcome := _OUTCOMES.get(spelt):
                return outcome
    return None
