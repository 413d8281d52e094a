"""The flow that an operator starts by hand, over a window of history."""

from typing import Any

# Before Prefect, whose telemetry it turns off.
from distill.orchestration import run_backfill  # isort: skip
from prefect import State, flow


@flow(name="distill-backfill", persist_result=False)
def backfill(
    start: str | None = None,
    end: str | None = None,
    paths: list[str] | None = None,
    users: list[str] | None = None,
    steps: list[str] | None = None,
    workspace: str = ".",
    max_cost: float | None = None,
    max_calls: int | None = None,
    max_hours: float | None = None,
    batch_wait_hours: float = 48,
    slice_minutes: float = 60,
) -> State[Any]:
    """Store the conversations from the first day to the last, distil their users, and publish."""
    return run_backfill(
        workspace,
        paths=paths or (),
        start=start,
        end=end,
        users=users or (),
        steps=steps or (),
        max_cost=max_cost,
        max_calls=max_calls,
        max_hours=max_hours,
        batch_wait_hours=batch_wait_hours,
        slice_minutes=slice_minutes,
    )
