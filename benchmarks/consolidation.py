"""How consolidation grows with one user's history.

    python -m benchmarks.consolidation [--conversations 500 --conversations 5000]

The history is generated: moves, new doses and purchases, a day apart. Beside the cost, it
checks that only the latest home and dose are still active, and that no purchase replaced another.
"""

import json
import random
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import click

from distill.analysts.jobs.job import Job
from distill.analysts.jobs.reconcile import Reconcile
from distill.analysts.local.analyst import LocalAnalyst
from distill.config import Settings
from distill.conversation import Conversation, Message
from distill.models.embedder import Embedder
from distill.steps.personal import STEPS
from distill.steps.step import History, StepResult, Tools, UserStep
from distill.workspace import Workspace

TOWNS = ("Bergen", "Cork", "Graz", "Lille", "Malmo", "Perth", "Quito", "Tartu", "Utrecht", "Zadar")
THINGS = ("kettle", "tent", "printer", "guitar", "drill", "camera", "blender", "lamp", "monitor")
BRANDS = ("Bosch", "Canon", "Philips", "Yamaha", "Makita", "Braun", "Sony", "Ikea")
CONVERSATIONS_A_CHANGE = 50


class MemoryLedger:
    def __init__(self) -> None:
        self.values: dict[str, bytes] = {}

    def get(self, owners: Mapping[str, str | None]) -> dict[str, bytes]:
        return {key: self.values[key] for key in owners if key in self.values}

    def put(self, key: str, owner: str | None, job: str, value: bytes) -> None:
        self.values[key] = value

    def flush(self) -> None:
        """There is no disk."""


class PairCounter(LocalAnalyst):
    pairs = 0

    def take(self, jobs: Mapping[str, Job[Any]]) -> None:
        asked = (job for job in jobs.values() if isinstance(job, Reconcile))
        self.pairs += sum(len(olds) for job in asked for olds in job.pairs.values())
        super().take(jobs)


def statements(count: int) -> Iterator[str]:
    chance = random.Random(0)
    for number in range(count):
        change, place = divmod(number, CONVERSATIONS_A_CHANGE)
        if place == 0:
            yield f"I live in {TOWNS[change % len(TOWNS)]} now."
        elif place == 1:
            yield f"My ramipril dose is now {change + 1} mg."
        else:
            thing = f"{chance.choice(BRANDS)} {chance.choice(THINGS)}"
            yield f"I bought a {thing}, serial number SN-{10_000 + number}."


def history_of(said: list[str]) -> list[Conversation]:
    start = datetime(2010, 1, 1, tzinfo=UTC)
    return [
        Conversation(f"c{n}", "ada", [Message("m1", "user", text)], start + timedelta(days=n))
        for n, text in enumerate(said)
    ]


def measure(count: int) -> dict[str, object]:
    settings, ledger, said = Settings(), MemoryLedger(), list(statements(count))
    analyst = PairCounter(ledger)
    tools = Tools(Workspace(Path()), settings, analyst, Embedder(settings.encoder, ledger))
    results: dict[str, StepResult] = {}
    history = History("ada", history_of(said), results, StepResult(), [])
    started = time.process_time()
    for step in STEPS:
        assert isinstance(step, UserStep)
        results[step.name] = step.distil(history, tools)
    active = [each.text for each in results["cards"].memories if each.status == "active"]
    return {
        "conversations": count,
        "all_pairs": count * (count - 1) // 2,
        "pairs_judged": analyst.pairs,
        "cpu_seconds": round(time.process_time() - started, 1),
        "active_homes": sum(" lives in " in text for text in active),
        "active_doses": sum("ramipril" in text for text in active),
        "purchases": sum("SN-" in text for text in said),
        "active_purchases": sum("SN-" in text for text in active),
    }


@click.command()
@click.option(
    "--conversations", "sizes", type=click.IntRange(2), multiple=True, default=(500, 5000)
)
def main(sizes: tuple[int, ...]) -> None:
    measure(CONVERSATIONS_A_CHANGE + 2)  # loads the models
    for count in sizes:
        click.echo(json.dumps(measure(count)))


if __name__ == "__main__":
    main()
