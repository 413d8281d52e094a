"""Which parts a new snapshot keeps, and which users it writes where.

A night's users go into a patch, which hides their earlier copies. A shard is written again only
once much of it is hidden, so the bytes that are published follow what is new.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from distill.snapshot.manifest import PATCH, SHARED, shard_of, user_hash

MIN_ROWS_TO_PATCH = 10_000
"""A smaller snapshot is written in moments, and is simpler to read without patches."""
PATCH_ROWS = 20_000
MIN_SERVED_SHARE = 0.5
"""A patch of which less is served is dissolved into the next one."""
PATCHED_SHARES = (0.5, 0.9)
"""How much of a shard may lie in patches. Shards differ, so that no night rewrites them all."""


class Copy(NamedTuple):
    """Of one owner's memories."""

    digest: str
    rows: int


Copies = Mapping[str, Copy]
"""By owner."""
Chains = Mapping[str, Sequence[str]]
"""By shard, its patches, the latest first."""


@dataclass
class Placement:
    kept: set[str] = field(default_factory=set)
    """Slots whose parts stay as they are."""
    written: dict[str, dict[str, Copy]] = field(default_factory=dict)
    """By slot."""
    patches: dict[str, list[str]] = field(default_factory=dict)


def place(
    wanted: Mapping[str, Copies],
    present: Mapping[str, Copies],
    patches: Chains,
    shards: int,
    max_patches: int,
) -> Placement:
    """`wanted` is by shard, and `present` by slot: the sound parts of the last snapshot.

    With `max_patches` at 0, no part that is kept holds an outdated copy.
    """
    if sum(map(_rows, wanted.values())) < MIN_ROWS_TO_PATCH:
        max_patches = 0
    departed = _shards_with_departures(wanted, present, patches, shards)
    placement, chains = Placement(), {}
    for shard, copies in wanted.items():
        if present.get(shard) == copies:
            placement.kept.add(shard)
        elif max_patches and shard not in departed and _is_worth_patching(shard, copies, present):
            placement.kept.add(shard)
            chains[shard] = [slot for slot in patches.get(shard, ()) if slot in present]
        else:
            placement.written[shard] = dict(copies)
    homes = _homes(wanted, present, chains)
    is_due = any(None in each.values() for each in homes.values())
    if is_due or any(len(chain) > max_patches for chain in chains.values()):
        chains = _thinned(wanted, present, chains, homes, max_patches)
        homes = _homes(wanted, present, chains)
    names = (name for n in count(1) if (name := f"{PATCH}{n}") not in present)
    patch, rows = next(names), 0
    for shard, chain in chains.items():
        serving = set(homes[shard].values())
        chain = [slot for slot in chain if slot in serving]
        placement.kept.update(chain)
        if due := {owner: wanted[shard][owner] for owner, at in homes[shard].items() if not at}:
            if rows >= PATCH_ROWS:
                patch, rows = next(names), 0
            placement.written.setdefault(patch, {}).update(due)
            chain, rows = [patch, *chain], rows + _rows(due)
        placement.patches[shard] = chain
    return placement


def _rows(copies: Copies) -> int:
    return sum(copy.rows for copy in copies.values())


def _shards_with_departures(
    wanted: Mapping[str, Copies], present: Mapping[str, Copies], patches: Chains, shards: int
) -> set[str]:
    """A patch can hide a user only behind a later copy, and these have none."""
    everybody = {owner for copies in wanted.values() for owner in copies}
    return {
        shard
        for slot, copies in present.items()
        for owner in copies.keys() - everybody
        for shard in [shard_of(owner, shards)]
        if slot == shard or slot in patches.get(shard, ())
    }


def _is_worth_patching(shard: str, copies: Copies, present: Mapping[str, Copies]) -> bool:
    if shard == SHARED or shard not in present:
        return False
    own, (least, most) = present[shard], PATCHED_SHARES
    patched = sum(copy.rows for owner, copy in copies.items() if own.get(owner) != copy)
    return patched <= (least + (most - least) * user_hash(shard) / 2**32) * _rows(copies)


def _homes(
    wanted: Mapping[str, Copies], present: Mapping[str, Copies], chains: Chains
) -> dict[str, dict[str, str | None]]:
    """By shard and owner, the slot that a reader would take, or None if that is not up to date."""

    def home(owner: str, copy: Copy, slots: Sequence[str]) -> str | None:
        first = next((slot for slot in slots if owner in present[slot]), None)
        return first if first and present[first][owner] == copy else None

    return {
        shard: {owner: home(owner, copy, slots) for owner, copy in wanted[shard].items()}
        for shard, chain in chains.items()
        for slots in [(*chain, shard)]
    }


def _thinned(
    wanted: Mapping[str, Copies],
    present: Mapping[str, Copies],
    chains: Chains,
    homes: Mapping[str, Mapping[str, str | None]],
    max_patches: int,
) -> dict[str, list[str]]:
    """Without the patches that are mostly outdated, and with room for one more."""
    served = Counter[str | None]()
    for shard, owners in homes.items():
        for owner, slot in owners.items():
            served[slot] += wanted[shard][owner].rows
    used = {slot for chain in chains.values() for slot in chain}
    kept = {slot for slot in used if served[slot] >= MIN_SERVED_SHARE * _rows(present[slot])}
    for chain in chains.values():
        largest_first = sorted((slot for slot in chain if slot in kept), key=lambda s: -served[s])
        kept.difference_update(largest_first[max_patches - 1 :])
    return {shard: [slot for slot in chain if slot in kept] for shard, chain in chains.items()}
