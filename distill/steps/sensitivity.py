"""Sensitivity tiers, which a reader can exclude."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

from distill.memory import Memory
from distill.models.tier_classifier import TierClassifier
from distill.snapshot.layout import as_said, encodable, is_extract
from distill.text.english.concepts import WORD
from distill.text.english.tiers import tiers_of
from distill.text.quotes import QUOTED
from distill.text.sentences import sentences
from distill.wording import strings_in

VERSION = 3
"""Raise it when this module gives different tiers."""
MIN_ODDS = 0.5
MIN_ODDS_OF_A_PART = 0.7
"""Higher, since a long text has many parts and so many chances of a false alarm."""
MIN_ODDS_TO_READ_PARTS = 0.25
MAX_PARTS = 12
_RESTS_ON = ("parts", "premises")
_SETTING = ("question", "about")
"""What a passage shows of the messages around it."""


def with_tiers(memories: Sequence[Memory]) -> list[Memory]:
    """One user's memories, with `data["sensitivity"]` on those that hold a sensitive term.

    All that an agent can be shown counts: the text, the quotes and the data.
    """
    return _marked(memories, {each.id: {*_own_tiers(each)} for each in memories})


def with_tiers_by_meaning(
    memories: Sequence[Memory], user: str, classify: TierClassifier
) -> list[Memory]:
    """The same memories, also marked where they are about a sensitive subject in other words.

    A memory's own vector costs nothing. Only where that leaves doubt are its parts encoded, since
    one sensitive sentence among others shows faintly in the whole.
    """
    whole = list(zip(memories, classify([encodable(m) for m in memories], user), strict=True))
    tiers = {memory.id: _above(odds, MIN_ODDS) for memory, odds in whole}
    touched = {
        source.conversation_id
        for memory in memories
        if memory.kind == "passage" and tiers[memory.id]
        for source in memory.sources
    }
    doubted = (m for m, odds in whole if _is_in_doubt(odds) and encodable(m) == as_said(m))
    parts = [(memory.id, part) for memory in doubted for part in _parts(memory)]
    parts += [
        (memory.id, memory.data[key])
        for memory in memories
        if memory.kind == "passage" and memory.sources[0].conversation_id in touched
        for key in _SETTING
        if memory.data.get(key)
    ]
    quoted = list(_quoted_passages(memories))
    parts += [(id_, quote) for id_, quote, passages in quoted if not passages]
    for (id_, _), odds in zip(parts, classify([text for _, text in parts], user), strict=True):
        tiers[id_] |= _above(odds, MIN_ODDS_OF_A_PART)
    _spread_over_long_replies(memories, tiers)
    for id_, _, passages in quoted:
        tiers[id_].update(tier for each in passages for tier in tiers[each])
    return _marked(memories, tiers)


def _quoted_passages(memories: Sequence[Memory]) -> Iterator[tuple[str, str, list[str]]]:
    """Each extract's id with each of its quotations, and the ids of the passages that hold it."""
    pieces = defaultdict(list)
    for each in memories:
        if each.kind == "passage":
            pieces[each.sources[0].conversation_id, each.sources[0].message_id].append(each)

    @cache
    def held_by(text: str, question: str = "") -> frozenset[str]:
        return frozenset(WORD.findall(f"{text} {question}".casefold()))

    for extract in filter(is_extract, memories):
        cited = [p for s in extract.sources for p in pieces[s.conversation_id, s.message_id]]
        for quote in QUOTED.findall(extract.text):
            holding = (
                each.id
                for each in cited
                if held_by(quote) <= held_by(each.text, each.data.get("question", ""))
            )
            yield extract.id, quote, list(holding)


def _spread_over_long_replies(memories: Sequence[Memory], tiers: dict[str, set[str]]) -> None:
    """Only their opening is encoded, and the rest may repeat what the user told.

    So they also take the tiers of the message that they answer.
    """
    passages = (each for each in memories if each.kind == "passage")
    for _, conversation in groupby(passages, key=lambda each: each.sources[0].conversation_id):
        before: set[str] = set()
        for _, group in groupby(conversation, key=lambda each: each.sources[0].message_id):
            pieces = list(group)
            own = {tier for each in pieces for tier in tiers[each.id]}
            for each in pieces:
                if "opening" in each.data:
                    tiers[each.id] = own | before
            before = own


def _above(odds: Mapping[str, float], floor: float) -> set[str]:
    return {tier for tier, chance in odds.items() if chance >= floor}


def _is_in_doubt(odds: Mapping[str, float]) -> bool:
    return bool(_above(odds, MIN_ODDS_TO_READ_PARTS) - _above(odds, MIN_ODDS))


def _parts(memory: Memory) -> Iterable[str]:
    quotes = [] if memory.kind == "passage" else [s.quote for s in memory.sources if s.quote]
    parts = list(dict.fromkeys([*sentences(memory.text), *quotes]))
    return parts[:MAX_PARTS] if len(parts) > 1 else ()


def _marked(memories: Sequence[Memory], tiers: dict[str, set[str]]) -> list[Memory]:
    """Each keeps the tiers that it has, and takes those of what it rests on."""
    for memory in memories:
        tiers[memory.id].update(memory.data.get("sensitivity", ()))
    for memory in memories:
        for other in strings_in([memory.data.get(name) for name in _RESTS_ON]):
            tiers[memory.id] |= tiers.get(other, set())
    return [
        replace(each, data=each.data | {"sensitivity": sorted(found)}) if found else each
        for each in memories
        for found in [tiers[each.id]]
    ]


def _own_tiers(memory: Memory) -> list[str]:
    quotes = (each.quote for each in memory.sources if each.quote)
    return tiers_of(" . ".join(dict.fromkeys([memory.text, *quotes, *strings_in(memory.data)])))
