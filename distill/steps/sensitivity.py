"""Sensitivity tiers, which a reader can exclude. They come from the English terms in tiers.toml."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

from distill.language.text import strings_in
from distill.memory import Memory

_WORD = re.compile(r"[^\W_]+")
_RESTS_ON = ("parts", "premises")


@dataclass(frozen=True)
class _Terms:
    tiers: dict[str, str]
    """By word or phrase. A harmless phrase has the tier "", and hides the words in it."""
    starts: dict[str, int]
    """The length of the longest phrase that a word begins."""
    stems: dict[str, re.Pattern[str]]


def tiers_of(text: str) -> list[str]:
    """The sensitive subjects that a text touches, such as "health" or "finance", sorted."""
    terms, found = _terms(), set()
    words, at = _WORD.findall(text.casefold()), 0
    while at < len(words):
        for size in range(terms.starts.get(words[at], 0), 1, -1):
            if (tier := terms.tiers.get(" ".join(words[at : at + size]))) is not None:
                break
        else:
            size, tier = 1, _tier_of_word(words[at])
        found.add(tier)
        at += size
    return sorted(found - {""})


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


@lru_cache(maxsize=100_000)
def _tier_of_word(word: str) -> str:
    terms = _terms()
    if word in terms.tiers:
        return terms.tiers[word]
    return next((tier for tier, stems in terms.stems.items() if stems.fullmatch(word)), "")


@cache
def _terms() -> _Terms:
    terms = _Terms({}, {}, {})
    listed = tomllib.loads(Path(__file__).with_name("tiers.toml").read_text(encoding="utf-8"))
    for name, text in listed.items():
        entries = [each.strip() for each in text.replace("\n", ",").split(",") if each.strip()]
        if stems := [each.replace("*", r"\w*") for each in entries if "*" in each]:
            terms.stems[name] = re.compile(f"(?:{'|'.join(stems)})s?")
        for entry in (form for each in entries if "*" not in each for form in (each, f"{each}s")):
            terms.tiers[entry], words = "" if name == "harmless" else name, entry.split()
            terms.starts[words[0]] = max(len(words), terms.starts.get(words[0], 0))
    return terms
