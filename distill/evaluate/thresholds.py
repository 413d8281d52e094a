"""Floors on the figures, for a team's own CI."""

import re
from dataclasses import dataclass

from distill.errors import UsageError
from distill.evaluate.figures import ALL, Figures
from distill.evaluate.outcome import MEASURES

_FORM = re.compile(r"(?:(?:(?P<group>.+)\.)?(?P<measure>\w+)=)?(?P<floor>\d{1,3}(?:\.\d+)?)%?")


@dataclass(frozen=True)
class Threshold:
    group: str
    measure: str
    floor: float

    @classmethod
    def parse(cls, text: str) -> "Threshold":
        match = _FORM.fullmatch(text.strip())
        if not match or float(match["floor"]) > 100 or 0 < float(match["floor"]) < 1:
            raise UsageError(
                f"--threshold {text}: give a percentage from 1 to 100, as in 80, needed=80 or "
                "proactive.needed=60."
            )
        if (measure := match["measure"] or "passed") not in MEASURES:
            raise UsageError(f"--threshold {text}: the measures are {', '.join(MEASURES)}.")
        return cls(match["group"] or ALL, measure, float(match["floor"]))

    def shortfall(self, groups: dict[str, Figures]) -> str | None:
        """A figure that was not measured falls short: a gate must not open by a typing mistake."""
        name = f"{self.group}.{self.measure}"
        figure = groups.get(self.group, {}).get(self.measure)
        if figure is None:
            return f"{name} was not measured on any case."
        if figure.value < self.floor:
            return f"{name} is {figure.value:g}, below the threshold of {self.floor:g}."
        return None
