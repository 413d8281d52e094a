"""How well sensitivity tiers are given, on sentences that the classifier was not fitted to.

python -m benchmarks.tiers [--misses]
"""

import sys
from pathlib import Path

from distill.config.encoder import EncoderSettings
from distill.memory import TIERS, Memory, Source
from distill.models.tier_classifier import TierClassifier
from distill.steps.sensitivity import with_tiers, with_tiers_by_meaning
from distill.store.ledger import StoredLedger
from distill.store.warehouse import Warehouse
from distill.text.english.tiers import NO_TIER, read_examples

FRESH = Path(__file__).with_name("tiers_fresh.txt")


def judge() -> list[tuple[str, str, bool, bool]]:
    """Each sentence, its label, and whether terms alone and terms with meaning get it right."""
    examples = read_examples(FRESH)
    memories = [
        Memory(str(n), kind, "u", text, sources=[Source(str(n))])
        for n, (text, _) in enumerate(examples)
        for kind in ["card" if text.startswith("The user") else "passage"]
    ]
    by_terms = with_tiers(memories)
    with Warehouse.in_memory() as warehouse:
        classify = TierClassifier(EncoderSettings(), StoredLedger(warehouse))
        by_both = with_tiers_by_meaning(by_terms, "u", classify)
    return [
        (text, tier, _is_right(terms, tier), _is_right(both, tier))
        for (text, tier), terms, both in zip(examples, by_terms, by_both, strict=True)
    ]


def _is_right(memory: Memory, tier: str) -> bool:
    return tier in memory.data.get("sensitivity", [NO_TIER])


def main() -> None:
    rows = judge()
    print("| tier | sentences | right by terms | right with meaning |")
    for tier in (*TIERS, NO_TIER):
        own = [row for row in rows if row[1] == tier]
        print(f"| {tier} | {len(own)} | {sum(r[2] for r in own)} | {sum(r[3] for r in own)} |")
    if "--misses" in sys.argv:
        print("\n".join(f"{tier}: {text}" for text, tier, _, right in rows if not right))


if __name__ == "__main__":
    main()
