"""Statistics: for each field, one memory that holds the whole count."""

from collections.abc import Iterator, Mapping
from typing import Any

from distill.analysts.jobs.read_case import unit_of
from distill.config.studies import OUTCOME, StudyField
from distill.memory import Memory, memory_id
from distill.steps.studies.cases import Cases
from distill.steps.studies.counting import Counting
from distill.wording import counted, label, spell_number

MAX_LISTED = 20
"""How many values or groups the text names. `data` has them all."""
_KEYS = "how many, how often, most common, ratio, share, percentage, proportion, count, average"


def statistics_of(cases: Cases, min_users: int, notes: list[str]) -> Iterator[Memory]:
    study = cases.study
    pooled_below = min_users if cases.discovered and cases.owner is None else 1
    with Counting.over(cases) as counting:
        for name in cases.columns:
            field = study.columns.get(name, StudyField())
            if name == OUTCOME and not field.by:
                continue
            by = field.by if field.by in cases.columns.keys() - cases.numeric else None
            if field.by and not by:
                notes.append(f"{name!r} is not broken down: {field.by!r} is no field of categories")
            data = counting.figures(name, by, pooled_below)
            if cases.discovered and not _is_telling(data, pooled_below):
                continue
            data |= {"field": name, "count": study.count, "read_by_model": bool(field.question)}
            data["unit"] = unit_of(name, field) if name in cases.numeric else None
            yield Memory(
                id=memory_id("statistic", cases.owner, study.name, name),
                kind="statistic",
                user=cases.owner,
                text=_text(cases, data),
                valid_from=min((each.at for each in cases.origins if each.at), default=None),
                sources=cases.sources(name),
                data=data | cases.provenance() | {"keys": [_KEYS]},
            )


def _is_telling(data: Mapping[str, Any], min_users: int) -> bool:
    """Of what nobody asked for, a count is worth having only if it tells cases apart."""
    if "numbers" in data:
        return bool(data["total"] - data["unknown"] >= 2 * min_users)
    return len(data["counts"]) > 1


def _text(cases: Cases, data: Mapping[str, Any]) -> str:
    name, total, period = data["field"], data["total"], data["period"]
    whole = counted(total, "user" if data["count"] == "users" else "case")
    whole = whole if cases.discovered else f"all {whole}"
    span = f" from {period['from']} to {period['to']}" if period else ""
    figures = [_numbers(data)] if "numbers" in data else _shares(data["counts"], total)
    figures += [f"unknown in {data['unknown']}"] if data["unknown"] else []
    parts = [
        f"Statistic for {cases.study.name}:",
        cases.subject(name),
        f"Counted over {whole}{span}, {label(name)} is {', '.join(figures)}.",
        _ratio(data),
        _breakdown(data),
        _change(data, cases.study.period),
        "A model read each value from the conversation." if data["read_by_model"] else "",
        "This study was discovered, not declared." if cases.discovered else "",
        "These cases are a sample: there are more." if cases.sampled else "",
    ]
    return " ".join(filter(None, parts))


def _shares(counts: Mapping[str, int], total: int) -> list[str]:
    items = list(counts.items())
    shown = [f"{value} in {n} ({_percent(n / total)})" for value, n in items[:MAX_LISTED]]
    rest = [n for _, n in items[MAX_LISTED:]]
    return shown + ([f"one of {len(rest)} rarer values in {sum(rest)}"] if rest else [])


def _numbers(data: Mapping[str, Any]) -> str:
    numbers = data["numbers"] | data["numbers"]["quantiles"]
    n = {key: spell_number(value) for key, value in numbers.items() if key != "quantiles"}
    unit = f" {data['unit']}" if data["unit"] else ""
    extremes = f", range {n['min']} to {n['max']}" if "min" in n else ""
    return (
        f"a median of {n['median']}{unit} (mean {n['mean']}{extremes}, middle half "
        f"{n['p25']} to {n['p75']}, nine in ten up to {n['p90']})"
    )


def _ratio(data: Mapping[str, Any]) -> str:
    if len(data["counts"]) != 2 or "numbers" in data:
        return ""
    (more, many), (less, few) = data["counts"].items()
    return f"The ratio of {more} to {less} is {spell_number(round(many / few, 1))} to 1."


def _breakdown(data: Mapping[str, Any]) -> str:
    if "by" not in data:
        return ""
    parts = []
    for group, figures in list(data["by"]["groups"].items())[:MAX_LISTED]:
        if "numbers" in data:
            parts.append(f"{group}: median {spell_number(figures['median'])} of {figures['total']}")
        else:
            parts.append(f"{group}: {', '.join(_shares(figures, sum(figures.values())))}")
    return f"By {label(data['by']['field'])}, {'; '.join(parts)}." if parts else ""


def _change(data: Mapping[str, Any], period: str) -> str:
    change = data["change"]
    if not change:
        return ""
    spell = _percent if change["value"] else spell_number
    what = f"The share of {change['value']}" if change["value"] else "The median"
    return (
        f"{what} {'rose' if change['after'] > change['before'] else 'fell'} from "
        f"{spell(change['before'])} in the {period} from {change['previous']} to "
        f"{spell(change['after'])} in the {period} from {change['latest']}."
    )


def _percent(share: float) -> str:
    """Never 0% or 100% for a share that is neither."""
    digits = next((d for d in range(6) if 0 < round(100 * share, d) < 100), 0)
    return f"{100 * share:.{digits}f}%"
