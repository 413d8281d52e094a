"""What an evaluation found."""

from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any

from distill.evaluate.figures import Figures, by_group, differences
from distill.evaluate.outcome import Outcome
from distill.evaluate.tuning import Tuning


@dataclass(frozen=True)
class Comparison:
    """The snapshot under test beside another system, on the same cases."""

    ours: list[Outcome]
    theirs: list[Outcome]

    @property
    def worse(self) -> list[Outcome]:
        return [ours for ours, lead in self._leads() if lead < 0]

    @property
    def better(self) -> list[Outcome]:
        return [ours for ours, lead in self._leads() if lead > 0]

    def _leads(self) -> list[tuple[Outcome, float]]:
        """The first of these measures in which the two differ decides."""
        leads = []
        for ours, theirs in zip(self.ours, self.theirs, strict=True):
            shared = [m for m in ("passed", "score", "needed", "quoted") if m in ours.measures]
            gaps = (ours.measures[m] - theirs.measures[m] for m in shared)
            leads.append((ours, next(filter(None, gaps), 0.0)))
        return leads


@dataclass
class Results:
    snapshot: str
    budget: int
    outcomes: list[Outcome] = field(default_factory=list)
    model: str | None = None
    """The chat model that answered, if one did."""
    against: tuple[str, list[Outcome]] | None = None
    ablations: dict[str, list[Outcome]] = field(default_factory=dict)
    tuning: Tuning | None = None
    notes: list[str] = field(default_factory=list)
    requests: int = 0
    cost: float | None = 0.0
    """In dollars; None if a model has no known price."""

    @property
    def comparison(self) -> Comparison | None:
        return Comparison(self.outcomes, self.against[1]) if self.against else None

    def to_dict(self) -> dict[str, Any]:
        plain = ("snapshot", "budget", "model", "notes", "requests", "cost")
        found = {name: getattr(self, name) for name in plain} | _overview(self.outcomes)
        found["failing"] = [each.case.id for each in self.outcomes if each.failed]
        found["cases"] = [each.to_dict() for each in self.outcomes]
        if self.against and (comparison := self.comparison):
            found["against"] = _overview(comparison.theirs) | {
                "snapshot": self.against[0],
                "difference": _plain(differences(self.outcomes, comparison.theirs)),
                "worse": [each.case.id for each in comparison.worse],
                "better": [each.case.id for each in comparison.better],
                "cases": [each.to_dict() for each in comparison.theirs],
            }
        if self.ablations:
            found["ablations"] = {
                name: _overview(each) | {"difference": _plain(differences(each, self.outcomes))}
                for name, each in self.ablations.items()
            }
        return found | ({"tuning": asdict(self.tuning)} if self.tuning else {})


def mean_tokens(outcomes: list[Outcome]) -> int:
    return round(fmean(each.tokens for each in outcomes))


def _overview(outcomes: list[Outcome]) -> dict[str, Any]:
    groups = {name: _plain(figures) for name, figures in by_group(outcomes).items()}
    return {"figures": groups, "tokens": mean_tokens(outcomes)}


def _plain(figures: Figures) -> dict[str, Any]:
    return {measure: asdict(figure) for measure, figure in figures.items()}
