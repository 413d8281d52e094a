"""The flow that prefect.yaml runs every night."""

from typing import Any

# Before Prefect, whose telemetry it turns off.
from distill.orchestration import run_nightly  # isort: skip
from prefect import State, flow


@flow(name="distill-nightly", persist_result=False)
def nightly(
    workspace: str = ".",
    max_cost: float | None = None,
    max_calls: int | None = None,
    max_hours: float | None = None,
    batch_wait_hours: float = 6,
) -> State[Any]:
    """Read the workspace's `sources`, distil what is new, and publish."""
    return run_nightly(
        workspace,
        max_cost=max_cost,
        max_calls=max_calls,
        max_hours=max_hours,
        batch_wait_hours=batch_wait_hours,
    )


if __name__ == "__main__":
    nightly()
