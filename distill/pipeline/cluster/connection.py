"""Reaching the Dask scheduler, and hearing from its workers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from distill.errors import DistillError, UsageError
from distill.faults import name_fault

TIMEOUT_S = 30


@contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise UsageError(
            "`scheduler` under [run] needs distill-memory[dask]: install it."
        ) from None
    try:
        client = Client(address, timeout=TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError):
        raise DistillError(
            f"No Dask scheduler answers at {address}. Start it, or remove `scheduler` under [run]."
        ) from None
    # Tasks carry their data on purpose, since workers cannot reach the warehouse.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        try:
            client.wait_for_workers(1, timeout=TIMEOUT_S)
        except TimeoutError:
            raise DistillError(f"The Dask scheduler at {address} has no worker.") from None
        yield client


def result_of(future: Any) -> Any:
    try:
        return future.result()
    except DistillError:
        raise
    except Exception as error:
        raise DistillError(
            f"A Dask worker failed with {name_fault(error)}. Check that workers have this version "
            "of distill-memory and enough memory. Finished users are kept."
        ) from None
