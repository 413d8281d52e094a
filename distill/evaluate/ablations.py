"""The systems that `--ablate` sets beside the full one."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from distill.errors import UsageError
from distill.evaluate.systems import CardsOnly, Distilled, System
from distill.evaluate.variants import Variants
from distill.serve.snapshot import Snapshot
from distill.snapshot.card_views import MODES

PARTS = {
    "no-tree": {"topic"},
    "no-graph": {"entity", "community"},
    "no-cards": {"card", "event", "preference", "insight"},
    "no-studies": {"statistic", "rule"},
}
"""Events, preferences and insights are made from cards, so they go with them."""
NAMES = (
    "top-k",
    *(f"cards-{mode}" for mode in MODES),
    "no-prefix",
    "no-bm25",
    "reranker",
    *PARTS,
)


def check_names(names: Sequence[str]) -> None:
    if unknown := [name for name in names if name not in NAMES]:
        raise UsageError(
            f"--only: there is no ablation {unknown[0]!r}. Choose from {', '.join(NAMES)}."
        )


def ablations(
    names: Sequence[str], full: Snapshot, reranks: bool, variants: Variants, top_k: System
) -> Iterator[tuple[str, System | None]]:
    """Each system by name, or None where the snapshot lacks the part that would be taken out.

    The reranker is switched whichever way it is not set.
    """
    changed: dict[str, Callable[[], Snapshot]] = {
        "no-prefix": variants.without_prefixes,
        "no-bm25": partial(full.tuned, keyword_weight=0),
        "reranker": partial(full.tuned, rerank=False) if reranks else variants.with_reranker,
        **{name: partial(variants.without_kinds, kinds) for name, kinds in PARTS.items()},
    }
    for name in (each for each in NAMES if each in names):
        if name == "top-k":
            yield name, top_k
        elif name.startswith("cards-"):
            yield name, CardsOnly(full, name.removeprefix("cards-"))
        elif name in PARTS and not PARTS[name] & variants.kinds:
            yield name, None
        elif name == "reranker":
            yield f"{'no' if reranks else 'with'}-reranker", Distilled(changed[name]())
        else:
            yield name, Distilled(changed[name]())
