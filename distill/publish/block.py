"""Building one owner's search index. Nothing of another owner enters it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

import numpy as np

from distill.memory import KINDS, Memory
from distill.snapshot.layout import ROW, Block, Flag, Numbers, short_hash
from distill.snapshot.terms import date_terms, identifier_terms, terms
from distill.text.english.stance import is_advice, is_standing, speaks_of_self
from distill.text.sentences import sentences

MAX_TIERS = 32
_TIME_WORD = re.compile(
    r"\b(?:yesterday|today|tomorrow|tonight|last|next|ago|recently|(?:week|weekend|month|year)s?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:19|20)\d\d|\d\d?(?:st|nd|rd|th))\b",
    re.IGNORECASE,
)


def build_block(
    memories: Sequence[Memory], offsets: Sequence[int], radii: Sequence[float]
) -> Block:
    """`offsets` say where each memory's line starts, counted from the owner's first."""
    speakers = {name: n for n, name in enumerate(sorted({*map(_speaker, memories)} - {""}))}
    tiers = sorted({tier for each in memories for tier in each.data.get("sensitivity", ())})
    conversations: dict[str, int] = {}
    rows, postings, said = [], [], list(_passage_flags(memories))
    for row, memory in enumerate(memories):
        text = _searchable(memory)
        concerns = date_terms(" ".join([memory.text, *memory.data.get("dates", ())]))
        counts = Counter(map(short_hash, terms(text) + identifier_terms(text) + concerns))
        postings += [(term, row, count) for term, count in counts.items()]
        held = {min(tiers.index(t), MAX_TIERS - 1) for t in memory.data.get("sensitivity", ())}
        cited = memory.sources[0].conversation_id if memory.user and memory.sources else None
        rows.append(
            (
                _seconds(memory.valid_from),
                _seconds(memory.valid_to),
                offsets[row],
                memory.data.get("importance", 0.5),
                radii[row],
                -1 if cited is None else conversations.setdefault(cited, len(conversations)),
                speakers.get(_speaker(memory), -1),
                len(terms(memory.text)),
                short_hash(memory.id),
                sum(1 << bit for bit in held),
                KINDS.index(memory.kind),
                _flags(memory) | said[row],
            )
        )
    table = np.array(rows, dtype=ROW)
    return Block(table, _columns(postings, 3), citations(memories), list(speakers), tiers)


def _searchable(memory: Memory) -> str:
    data = memory.data
    extra = [data.get("prefix", ""), data.get("title", ""), *data.get("keys", ())]
    if memory.kind == "card":
        extra += [data.get(name) or "" for name in ("subcategory", "key", "person")]
    return "\n".join(map(str, [memory.text, *extra]))


def _speaker(memory: Memory) -> str:
    """Who said a passage or whom a card is about, if they have a name."""
    name = memory.data.get("speaker") or memory.data.get("person") or ""
    return "" if name in ("user", "assistant") else str(name)


def _flags(memory: Memory) -> int:
    facts = {
        Flag.ACTIVE: memory.status == "active",
        Flag.RESIDENT: memory.data.get("resident"),
        Flag.BOUNDARY: memory.data.get("boundary"),
        Flag.OPEN: memory.data.get("open"),
        Flag.DATED: memory.data.get("dates") or memory.kind == "event",
        Flag.QUESTION: memory.kind == "passage" and memory.text.rstrip().endswith(("?", "？")),
        Flag.TELLS_TIME: _TIME_WORD.search(memory.text),
    }
    return sum(flag for flag, holds in facts.items() if holds)


def _passage_flags(memories: Sequence[Memory]) -> Iterator[int]:
    """For each memory, what it is as a part of a message."""
    for message, group in groupby(memories, key=_message):
        pieces = list(group)
        is_lecture = is_advice([each.text for each in pieces])
        for number, piece in enumerate(pieces):
            replies, pasted = piece.data.get("role") == "assistant", "voice" in piece.data
            is_own = bool(message) and not replies and not pasted
            facts = {
                Flag.CONTINUES: message and number,
                Flag.ASSISTANT: replies,
                Flag.ADVICE: replies and is_lecture,
                Flag.PASTED: pasted,
                Flag.STANDING: is_own and any(map(is_standing, sentences(piece.text))),
                Flag.OF_SELF: is_own and speaks_of_self(piece.text),
            }
            yield sum(flag for flag, holds in facts.items() if holds) if message else 0


def _message(memory: Memory) -> tuple[str, str | None] | None:
    if memory.kind != "passage" or not memory.sources:
        return None
    return memory.sources[0].conversation_id, memory.sources[0].message_id


def citations(memories: Sequence[Memory]) -> Numbers:
    """Two rows: each memory that cites a passage, and that passage."""
    passages = defaultdict(list)
    for row, memory in enumerate(memories):
        if memory.kind == "passage":
            for source in memory.sources:
                passages[source.conversation_id, source.message_id].append(row)
    pairs: set[tuple[int, int]] = set()
    for row, memory in enumerate(memories):
        if memory.kind != "passage":
            for source in memory.sources:
                pieces = passages.get((source.conversation_id, source.message_id), [])
                quoted = [n for n in pieces if source.quote and source.quote in _quote(memories[n])]
                pairs.update((row, piece) for piece in quoted or pieces)
    return _columns(list(pairs), 2)


def _quote(passage: Memory) -> str:
    return passage.sources[0].quote or passage.text


def _columns(records: Sequence[tuple[int, ...]], width: int) -> Numbers:
    columns = np.array(records, dtype=np.uint32).reshape(-1, width).T
    return columns[:, np.lexsort((columns[1], columns[0]))]


def _seconds(moment: datetime | None) -> float:
    return moment.timestamp() if moment else float("nan")
