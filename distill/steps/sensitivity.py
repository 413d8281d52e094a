"""Sensitivity tiers, which a reader can exclude."""

from collections.abc import Sequence
from dataclasses import replace

from distill.memory import Memory
from distill.text.english.tiers import tiers_of
from distill.wording import strings_in

_RESTS_ON = ("parts", "premises")


def with_tiers(memories: Sequence[Memory]) -> list[Memory]:
    """One user's memories, with `data["sensitivity"]` on those that have any tier.

    All that an agent can be shown counts: the text, the quotes and the data.
    """
    tiers = {each.id: {*each.data.get("sensitivity", ()), *_own_tiers(each)} for each in memories}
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
