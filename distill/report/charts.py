"""A statistic as the rows of a chart."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from distill.memory import Memory
from distill.text.amounts import read_number

MAX_BARS = 12


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    colour: int | None
    """None for what is unknown or pooled."""


@dataclass(frozen=True)
class Chart:
    memory: Memory
    bars: list[Bar]
    marks: dict[str, float]
    """For numbers: where each quantile lies between the lowest and the highest, from 0 to 1."""
    groups: dict[str, list[Bar]]
    """For categories that are broken down by another field."""


def chart_of(statistic: Memory) -> Chart:
    data = statistic.data
    is_number = "numbers" in data
    counts = dict(sorted(data["counts"].items(), key=_by_value if is_number else _by_count))
    # Many numbers are counted in ranges of equal size, whose bars would say nothing.
    as_bars = not is_number or (len(counts) <= MAX_BARS and not any(" to " in n for n in counts))
    colours = {value: 0 if is_number else n for n, value in enumerate(list(counts)[:MAX_BARS])}
    bars = _bars(counts, colours) if as_bars else []
    bars += [Bar("unknown", data["unknown"], None)] if data["unknown"] else []
    groups = {} if is_number else data.get("by", {}).get("groups", {})
    largest = sorted(groups, key=lambda name: -sum(groups[name].values()))[:MAX_BARS]
    return Chart(
        statistic,
        bars,
        _marks(data["numbers"]) if is_number else {},
        {name: _bars(groups[name], colours) for name in largest},
    )


def _by_count(item: tuple[str, int]) -> float:
    return -item[1]


def _by_value(item: tuple[str, int]) -> float:
    number = read_number(item[0], None)
    return math.inf if number is None else number


def _bars(counts: Mapping[str, int], colours: Mapping[str, int]) -> list[Bar]:
    bars = [Bar(value, counts[value], n) for value, n in colours.items() if value in counts]
    rest = {value: count for value, count in counts.items() if value not in colours}
    name = next(iter(rest)) if len(rest) == 1 else f"{len(rest):,} rarer values"
    return bars + ([Bar(name, sum(rest.values()), None)] if rest else [])


def _marks(numbers: Mapping[str, Any]) -> dict[str, float]:
    quantiles = numbers["quantiles"]
    low, span = quantiles["p10"], quantiles["p90"] - quantiles["p10"]
    return {name: (value - low) / span if span else 0.5 for name, value in quantiles.items()}
