"""One memory of a user: each of its quotes in its conversation, and its correction."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from distill.console.addresses import NotFound
from distill.console.visit import Form, Page, Visit
from distill.conversation import Conversation, Message
from distill.errors import UsageError
from distill.memory import CORRECTABLE, Memory
from distill.pipeline.decisions import memory_entry
from distill.snapshot.layout import short_hash
from distill.store.conversations import load_conversations

MAX_CONVERSATIONS = 10
NEIGHBOURS = 1
"""So many messages are shown before a quoted one, and after it."""

Quotes = dict[str | None, list[str]]
"""By the id of their message."""


class Evidence(NamedTuple):
    conversation: Conversation
    messages: list[Message]
    quotes: Quotes


def memory(visit: Visit, user: str, memory: str) -> Page:
    found = find_memory(visit, user, memory)
    data = found.data
    related = {
        "Replaced by": [data["superseded_by"]] if "superseded_by" in data else [],
        "In conflict with": data.get("conflicts", []),
        "Drawn from": [*data.get("premises", ()), *data.get("parts", ())],
    }
    quotes = quotes_of(found)
    keys = [(user, id_) for id_ in list(quotes)[:MAX_CONVERSATIONS]]
    context = {
        "memory": found,
        "is_correctable": found.kind in CORRECTABLE,
        "related": {title: _memories(visit, user, ids) for title, ids in related.items()},
        "evidence": [_around(e, quotes[e.id]) for e in load_conversations(visit.tables, keys)],
        "conversations": len(quotes),
        "waiting": visit.waiting_for(user, memory=memory),
    }
    return Page("memory.html", "users", context)


def correct(visit: Visit, form: Form, user: str, memory: str) -> None:
    given = {name: form.get(name, "").strip() for name in ("text", "value", "polarity")}
    if not given["text"]:
        raise UsageError("Give the sentence that the memory should say, or retract it.")
    changes = {name: said for name, said in given.items() if said}
    visit.post([memory_entry(find_memory(visit, user, memory), changes)])


def retract(visit: Visit, form: Form, user: str, memory: str) -> None:
    visit.post([memory_entry(find_memory(visit, user, memory), {})])


def find_memory(visit: Visit, user: str, id_: str) -> Memory:
    if found := _memories(visit, user, [id_]):
        return found[0]
    raise NotFound("The live snapshot has no such memory. It may have been retracted or erased.")


def quotes_of(memory: Memory) -> dict[str, Quotes]:
    """By conversation."""
    quotes: dict[str, Quotes] = defaultdict(dict)
    for source in memory.sources:
        quotes[source.conversation_id].setdefault(source.message_id, []).append(source.quote or "")
    return quotes


def _memories(visit: Visit, user: str, ids: Collection[str]) -> list[Memory]:
    if not (ids and visit.release and (own := visit.release.collection(user))):
        return []
    likely = own.memories(np.isin(own.rows["name"], [short_hash(each) for each in ids]))
    return [each for each in likely if each.id in ids]


def _around(conversation: Conversation, quotes: Quotes) -> Evidence:
    messages = [each for each in conversation.messages if each.is_dialogue or each.id in quotes]
    cited = [place for place, each in enumerate(messages) if each.id in quotes] or [0]
    near = {place + step for place in cited for step in range(-NEIGHBOURS, NEIGHBOURS + 1)}
    return Evidence(conversation, [e for place, e in enumerate(messages) if place in near], quotes)
