"""The sensitive subjects that a text touches, by the terms in tiers.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

TIERS_FILE = Path(__file__).with_name("tiers.toml")
EXAMPLES_FILE = TIERS_FILE.with_suffix(".txt")
NO_TIER = "none"
_WORD = re.compile(r"[^\W_]+")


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


def read_examples(path: Path = EXAMPLES_FILE) -> list[tuple[str, str]]:
    """Each sentence with its tier, or NO_TIER."""
    sections = re.findall(r"^\[(.+)\]\n((?:.+\n)+)", path.read_text("utf-8"), re.MULTILINE)
    return [(line, tier) for tier, lines in sections for line in lines.splitlines()]


@lru_cache(maxsize=100_000)
def _tier_of_word(word: str) -> str:
    terms = _terms()
    if word in terms.tiers:
        return terms.tiers[word]
    return next((tier for tier, stems in terms.stems.items() if stems.fullmatch(word)), "")


@cache
def _terms() -> _Terms:
    terms = _Terms({}, {}, {})
    listed = tomllib.loads(TIERS_FILE.read_text(encoding="utf-8"))
    for name, text in listed.items():
        entries = [each.strip() for each in text.replace("\n", ",").split(",") if each.strip()]
        if stems := [each.replace("*", r"\w*") for each in entries if "*" in each]:
            terms.stems[name] = re.compile(f"(?:{'|'.join(stems)})s?")
        for entry in (form for each in entries if "*" not in each for form in (each, f"{each}s")):
            terms.tiers[entry], words = "" if name == "harmless" else name, entry.split()
            terms.starts[words[0]] = max(len(words), terms.starts.get(words[0], 0))
    return terms
