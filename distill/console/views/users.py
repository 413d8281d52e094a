"""Finding users, seeing what is known of one, and serving their rights."""

import json
from dataclasses import dataclass, replace
from typing import Any

from fastapi import Response

from distill.config.loading import load_settings
from distill.console.addresses import NotFound
from distill.console.views.memories import find_memory
from distill.console.visit import Form, Page, Visit, limit_of
from distill.journal import Entry
from distill.memory import Memory
from distill.pipeline.inbox import ERASE
from distill.report.graph import graph_of
from distill.report.holdings import Holdings
from distill.report.person import person_of
from distill.serve.query import Filter
from distill.store.conversations import keys_of, load_conversations

MAX_WORDS = 8


@dataclass(frozen=True)
class _Marked(Holdings):
    """A memory about which a decision waits has it in its `data`, for the templates."""

    waiting: dict[str, Entry]

    def memories(self, *kinds: str, history: bool = False) -> list[Memory]:
        return [
            replace(each, data=each.data | {"waiting": self.waiting.get(each.id)})
            for each in super().memories(*kinds, history=history)
        ]


def users(visit: Visit, words: str = "", page: int = 0) -> Page:
    sought = words.split()[:MAX_WORDS]
    named = visit.tables.records(
        "SELECT *, count(*) OVER () AS total FROM users WHERE contains(lower(user_id), lower($1)) "
        "ORDER BY lower(user_id) = lower($1) DESC, last_at DESC NULLS LAST, user_id "
        + limit_of(page),
        words.strip(),
    )
    speakers = _speakers(visit, sought, page) if sought else []
    context = {"words": words, "sought": sought, "named": named, "speakers": speakers, "page": page}
    return Page("users.html", "users", context)


def _speakers(visit: Visit, words: list[str], page: int) -> list[dict[str, Any]]:
    """Those who said all of the words in one conversation, each with one such conversation."""
    # DuckDB lowers both sides, for Python spells some letters otherwise, such as İ and a final Σ.
    has_all = " AND ".join("contains(lower(said), lower(?))" for _ in words)
    return visit.tables.records(
        "SELECT user_id, count(*) AS conversations, max(id) AS conversation_id, "
        "arg_max(said, id) AS said, count(*) OVER () AS total FROM conversations "
        f"WHERE {has_all} GROUP BY user_id ORDER BY 2 DESC, 1 {limit_of(page)}",
        *words,
    )


def user(visit: Visit, user: str, page: int = 0) -> Page:
    sizes = _sizes(visit, user)
    waiting = visit.waiting_for(user)
    own = _Marked(
        visit.release.collection(user) if visit.release else None,
        Filter(),
        {str(each.target["memory"]): each for each in waiting if "memory" in each.target},
    )
    conversations = visit.tables.records(
        "SELECT user_id, id, started_at, opening FROM conversations WHERE user_id = ? "
        f"ORDER BY started_at DESC NULLS LAST, id {limit_of(page)}",
        user,
    )
    context = {
        "user": user,
        "sizes": sizes,
        "waiting": waiting,
        "profile": [m for m in own.memories("card", "preference") if m.data.get("resident")],
        "person": own.collection and person_of(own),
        "graph": graph_of(own),
        "conversations": conversations,
        "page": page,
    }
    return Page("user.html", "users", context)


def _sizes(visit: Visit, user: str) -> dict[str, Any]:
    if found := visit.tables.records("FROM users WHERE user_id = ?", user):
        return found[0]
    raise NotFound("Nothing is stored of this user. They may have been erased.")


def export(visit: Visit, user: str) -> Response:
    """What `distill export conversations` and `distill export memories` print, in one file."""
    _sizes(visit, user)
    ids = sorted(load_settings(visit.workspace).logs.ids_of(user))
    conversations = load_conversations(visit.tables, keys_of(visit.tables, ids))
    snapshot = visit.console.snapshot if visit.release else None
    memories = [m for id_ in ids if snapshot for m in snapshot.memories(id_, history=True)]
    content = {
        "user": user,
        "conversations": [each.to_native() for each in conversations],
        "memories": [each.to_dict() for each in memories],
    }
    headers = {"Content-Disposition": 'attachment; filename="export.json"'}
    return Response(json.dumps(content, indent=1), 200, headers, "application/json")


def erasure(visit: Visit, user: str, **target: str) -> Page:
    """Says what would go, and asks."""
    context = {
        "user": user,
        "target": target,
        "sizes": _sizes(visit, user),
        "memory": find_memory(visit, user, target["memory"]) if "memory" in target else None,
    }
    return Page("erasure.html", "users", context)


def erase(visit: Visit, form: Form, user: str, **target: str) -> str:
    visit.post([Entry(ERASE, user, target)])
    return visit.to("user", user=user)
