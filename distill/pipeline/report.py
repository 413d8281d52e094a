"""What a run did. Its notes may name users, and a term that an audit found. The rest is counts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from distill.models.remote.prices import format_cost
from distill.steps.step import StepResult

MAX_NOTES = 20


@dataclass
class StepReport:
    units: int = 0
    """How many users it worked on; 1 for a shared step that ran."""
    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    model_calls: int = 0
    seconds: float = 0.0
    notes: list[str] = field(default_factory=list)
    usage: dict[str, float] = field(default_factory=dict)

    def add(self, result: StepResult) -> None:
        self.units += 1
        self.kept += len(result.memories) or len(result.records)
        self.dropped += result.dropped
        for note in result.notes:
            self.note(note)

    @property
    def reasons(self) -> str:
        """What was dropped, in words."""
        return ", ".join(f"{n} {why.replace('_', ' ')}" for why, n in (+self.dropped).most_common())

    def note(self, note: str) -> None:
        if len(self.notes) == MAX_NOTES:
            self.notes.append("Further notes are left out.")
        elif len(self.notes) < MAX_NOTES and note not in self.notes:
            self.notes.append(note)


@dataclass
class RunReport:
    steps: dict[str, StepReport] = field(default_factory=dict)
    snapshot: str | None = None
    """The version that is live, or that was staged."""
    published: bool = False
    """Whether this run made that version live."""
    staged: bool = False
    paused: str | None = None
    """What the run is waiting for, if it did not finish."""
    backlog: int = 0
    """Users with work still to do."""
    failed_jobs: Counter[str] = field(default_factory=Counter)
    receipt: dict[str, Any] | None = None
    """Of the erasures that the run carried out."""
    warnings: list[str] = field(default_factory=list)
    """About the run as a whole. Unlike the notes of steps, they never name a user."""

    def step(self, name: str) -> StepReport:
        return self.steps.setdefault(name, StepReport())

    @property
    def model_calls(self) -> int:
        return sum(step.model_calls for step in self.steps.values())

    @property
    def cost(self) -> float | None:
        """In dollars; None if a model with no known price was used."""
        paid = [step.usage for step in self.steps.values() if step.usage]
        return sum(usage["cost"] for usage in paid) if all("cost" in u for u in paid) else None

    @property
    def requests(self) -> int:
        return int(sum(step.usage.get("requests", 0) for step in self.steps.values()))

    @property
    def crashed_steps(self) -> list[str]:
        """The shared steps that broke, and so kept their previous memories."""
        return [name for name, step in self.steps.items() if step.dropped["step_set_aside"]]

    @property
    def made_progress(self) -> bool:
        return self.published or self.model_calls > 0

    def add_steps(self, other: "RunReport") -> None:
        """Add the counts of a worker, or of a later pass over the same work."""
        for name, more in other.steps.items():
            step = self.step(name)
            step.units += more.units
            step.kept = more.kept if name == "publish" else step.kept + more.kept
            step.dropped += more.dropped
            step.model_calls += more.model_calls
            step.seconds += more.seconds
            for note in more.notes:
                step.note(note)
            step.usage |= {key: step.usage.get(key, 0) + n for key, n in more.usage.items()}

    def to_dict(self) -> dict[str, Any]:
        steps = {name: dict(vars(step)) for name, step in self.steps.items()}
        return vars(self) | {"steps": steps, "model_calls": self.model_calls, "cost": self.cost}


def describe_cost(dollars: float | None) -> str:
    return "unknown" if dollars is None else format_cost(dollars)
