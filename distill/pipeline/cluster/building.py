"""Having the workers build a snapshot's parts, so that this process only stores them."""

from collections.abc import Iterator, Mapping

from distill.config import Settings
from distill.models.embedder import Embedder
from distill.pipeline.cluster.connection import connect, result_of
from distill.pipeline.cluster.worker import Commission, build_commission
from distill.publish.build import MEMORIES_AT_ONCE, build_here, load_orders
from distill.publish.centres import centres
from distill.publish.part import Built
from distill.publish.placement import Copies
from distill.snapshot.manifest import SHARED
from distill.store.ledger import StoredLedger
from distill.store.warehouse import Warehouse

COMMISSIONS_PER_WORKER = 2
"""At least, so that no worker idles while its next one is read."""


def build_on_cluster(
    settings: Settings,
    warehouse: Warehouse,
    ledger: StoredLedger,
    embed: Embedder,
    slots: Mapping[str, Copies],
) -> Iterator[Built]:
    """The same bytes as `build_here`. The shared part is small, and is built here."""
    if SHARED in slots:
        yield from build_here(settings, warehouse, ledger, embed, {SHARED: slots[SHARED]})
    if not (slots := {slot: copies for slot, copies in slots.items() if slot != SHARED}):
        return
    with connect(str(settings.run.scheduler)) as client:
        from distributed import as_completed

        at_once = COMMISSIONS_PER_WORKER * max(1, sum(client.nthreads().values()))
        even_size = sum(c.rows for copies in slots.values() for c in copies.values()) // at_once
        groups = load_orders(
            warehouse, slots, min(MEMORIES_AT_ONCE, even_size), settings.publish.compact
        )
        running, means = as_completed(loop=client.loop), centres(embed)
        while True:
            while running.count() < at_once and (orders := next(groups, None)):
                entries = ledger.entries_of(owner for order in orders for owner in order.digests)
                commission = Commission(settings.encoder, means, orders, entries)
                running.add(client.submit(build_commission, commission, pure=False))
            if running.is_empty():
                break
            built, added = result_of(next(running))
            for entry in added:
                ledger.put(*entry)
            yield from built
    ledger.flush()
