"""The figures of a statistic, counted in SQL over all cases."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

import duckdb
import pyarrow as pa

from distill.steps.studies.cases import Cases
from distill.store.warehouse import OFFLINE
from distill.wording import spell_number

OTHER = "other"
UNKNOWN = "unknown"
MAX_NUMBERS = 50
"""A field with more different numbers is counted in ten ranges."""
QUANTILES = {"p10": 0.1, "p25": 0.25, "p50": 0.5, "p75": 0.75, "p90": 0.9}
MIN_PERIOD_CASES = 10
SIGNIFICANCE = 0.01

_LATEST_OF_EACH_USER = """
    QUALIFY row_number() OVER (PARTITION BY person ORDER BY value IS NULL, place DESC) = 1
"""


class Counting:
    def __init__(self, db: duckdb.DuckDBPyConnection, cases: Cases) -> None:
        self.db, self.cases = db, cases
        # By each speaker's own clock, so that a case falls into their day, week and month.
        times = [each.at and each.at.replace(tzinfo=None) for each in cases.origins]
        self.origins = {
            "place": pa.array(range(len(cases))),
            "person": pa.array([each.user for each in cases.origins], pa.string()),
            "moment": pa.array(times, pa.timestamp("us")),
        }

    @classmethod
    @contextmanager
    def over(cls, cases: Cases) -> Iterator["Counting"]:
        # One thread, so that sums of floats come out the same every time.
        with duckdb.connect(config=OFFLINE | {"threads": 1}) as db:
            yield cls(db, cases)

    def figures(self, name: str, by: str | None, min_users: int) -> dict[str, Any]:
        """Values that fewer than `min_users` people gave are pooled."""
        self._select(name, by, min_users)
        [(total, known, first, last)] = self._rows(
            "SELECT count(*), count(value), min(moment)::DATE, max(moment)::DATE FROM counted"
        )
        is_number = name in self.cases.numeric
        figures = {
            "total": total,
            "unknown": total - known,
            "counts": self._number_counts(min_users) if is_number else self._counts(),
            "period": {"from": str(first), "to": str(last)} if first else None,
            "change": self._change(is_number) if first else None,
        }
        if is_number and known:
            figures["numbers"] = self._numbers(with_extremes=min_users == 1)
        if by:
            figures["by"] = {"field": by, "groups": self._groups(is_number)}
        return figures

    def _rows(self, query: str, *parameters: Any) -> list[tuple[Any, ...]]:
        return self.db.execute(query, parameters).fetchall()

    def _select(self, name: str, by: str | None, min_users: int) -> None:
        is_number = name in self.cases.numeric
        values = pa.array(self.cases.columns[name], pa.float64() if is_number else pa.string())
        groups = pa.array(self.cases.columns[by] if by else pa.nulls(len(values)), pa.string())
        self.db.register("cases", pa.table(self.origins | {"value": values, "grouped": groups}))
        latest = _LATEST_OF_EACH_USER if self.cases.study.count == "users" else ""
        self._rows(f"CREATE OR REPLACE TABLE counted AS FROM cases {latest}")
        if min_users > 1 and not is_number:
            rare = "SELECT value FROM counted GROUP BY value HAVING count(DISTINCT person) < ?"
            self._rows(f"UPDATE counted SET value = ? WHERE value IN ({rare})", OTHER, min_users)

    def _counts(self) -> dict[str, int]:
        return dict(
            self._rows(
                "SELECT value, count(*) AS n FROM counted WHERE value IS NOT NULL "
                "GROUP BY value ORDER BY n DESC, value"
            )
        )

    def _number_counts(self, min_users: int) -> dict[str, int]:
        rows = self._rows(
            """
            WITH each AS (
                SELECT value, count(*) AS n, ? = 1 OR count(DISTINCT person) >= ? AS shown
                FROM counted WHERE value IS NOT NULL GROUP BY value
            ), ranges AS (
                SELECT *, CASE WHEN NOT shown THEN NULL WHEN count(*) OVER () <= ? THEN value
                    ELSE floor(10 * (sum(n) OVER (ORDER BY value) - n) / sum(n) OVER ()) END AS span
                FROM each
            )
            SELECT span, min(value), max(value), sum(n) FROM ranges GROUP BY span ORDER BY span
            """,
            min_users,
            min_users,
            MAX_NUMBERS,
        )
        return {
            OTHER if span is None else " to ".join(map(spell_number, sorted({low, high}))): n
            for span, low, high, n in rows
        }

    def _numbers(self, *, with_extremes: bool) -> dict[str, Any]:
        [(low, high, mean, quantiles)] = self._rows(
            f"SELECT min(value), max(value), avg(value), "
            f"quantile_cont(value, {list(QUANTILES.values())}) FROM counted"
        )
        named = dict(zip(QUANTILES, map(_rounded, quantiles), strict=True))
        extremes = {"min": low, "max": high} if with_extremes else {}
        return {"median": named["p50"], "mean": _rounded(mean), "quantiles": named, **extremes}

    def _groups(self, is_number: bool) -> dict[str, dict[str, float]]:
        """For each value of the other field, the counts, or for numbers their count and median."""
        known = f"coalesce(grouped, '{UNKNOWN}') AS name"
        if is_number:
            rows = self._rows(
                f"SELECT {known}, count(*) AS n, median(value) FROM counted "
                "WHERE value IS NOT NULL GROUP BY name ORDER BY n DESC, name"
            )
            return {name: {"total": n, "median": _rounded(middle)} for name, n, middle in rows}
        groups: dict[str, dict[str, float]] = defaultdict(dict)
        for name, value, n in self._rows(
            f"SELECT {known}, coalesce(value, '{UNKNOWN}') AS said, count(*) AS n FROM counted "
            "GROUP BY name, said ORDER BY sum(n) OVER (PARTITION BY name) DESC, name, n DESC, said"
        ):
            groups[name][value] = n
        return dict(groups)

    def _change(self, is_number: bool) -> dict[str, Any] | None:
        """Between the last two periods with enough cases, if chance would hardly explain it."""
        periods = self._rows(
            "SELECT date_trunc(?, moment)::DATE AS start, list(value ORDER BY value) FROM counted "
            "WHERE value IS NOT NULL AND moment IS NOT NULL GROUP BY start HAVING count(*) >= ? "
            "ORDER BY start DESC LIMIT 2",
            self.cases.study.period,
            MIN_PERIOD_CASES,
        )
        if len(periods) < 2:
            return None
        (latest, now), (previous, before) = periods
        change = _shifted_median(before, now) if is_number else shifted_share(before, now)
        return change and {"previous": str(previous), "latest": str(latest), **change}


def shifted_share(before: list[str], now: list[str]) -> dict[str, Any] | None:
    from scipy.stats import fisher_exact

    old, new = Counter(before), Counter(now)
    values = sorted(old | new)
    value = max(values, key=lambda v: round(abs(new[v] / len(now) - old[v] / len(before)), 9))
    table = [[old[value], len(before) - old[value]], [new[value], len(now) - new[value]]]
    # The largest of several shifts is tested, so it must be that much less likely.
    if fisher_exact(table).pvalue * max(1, len(values) - 1) >= SIGNIFICANCE:
        return None
    shares = old[value] / len(before), new[value] / len(now)
    return {"value": value, "before": _rounded(shares[0]), "after": _rounded(shares[1])}


def _shifted_median(before: list[float], now: list[float]) -> dict[str, Any] | None:
    from scipy.stats import mannwhitneyu

    if median(before) == median(now) or mannwhitneyu(before, now).pvalue >= SIGNIFICANCE:
        return None
    return {"value": None, "before": _rounded(median(before)), "after": _rounded(median(now))}


def _rounded(number: float) -> float:
    return round(number, 2) if abs(number) >= 10 else float(f"{number:.3g}")
