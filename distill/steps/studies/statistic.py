"""Statistics: for each field, one memory that holds the whole count."""

from collections.abc import Iterator, Mapping
from typing import Any

from distill.analysts.jobs.read_case import unit_of
from distill.conditions import plain
from distill.config.studies import StudyField
from distill.memory import Memory, memory_id
from distill.snapshot.case_tables import COLUMN, UNCHECKED, pack_rows, pack_values
from distill.steps.studies.cases import Cases
from distill.steps.studies.counting import OTHER, Counting
from distill.steps.studies.labels.checks import checked_figures, warnings_on
from distill.steps.studies.sensitive import is_sensitive_field, pooled
from distill.wording import counted, label, listed, spell_number

MAX_LISTED = 20
"""How many values or groups the text names. `data` has them all."""
MAX_ESTIMATES_LISTED = 10
_KEYS = "how many, how often, most common, ratio, share, percentage, proportion, count, average"


def statistics_of(cases: Cases, min_users: int, notes: list[str]) -> Iterator[Memory]:
    study, cases = cases.study, pooled(cases, min_users, OTHER)
    rows = pack_rows([e.at for e in cases.origins], [e.user for e in cases.origins], min_users)
    with Counting.over(cases) as counting:
        for name in cases.columns:
            field = study.columns.get(name, StudyField())
            by = field.by if field.by in cases.columns.keys() - cases.numeric else None
            if field.by and not by:
                notes.append(f"{name!r} is not broken down: {field.by!r} is no field of categories")
            is_guarded = cases.discovered and cases.owner is None
            is_guarded |= name in cases.numeric and is_sensitive_field(cases, name)
            pooled_below = min_users if is_guarded else 1
            data = counting.figures(name, by, pooled_below)
            if cases.discovered and not _is_telling(data, pooled_below):
                continue
            data |= {"field": name, "count": study.count, "read_by_model": bool(field.question)}
            data["unit"] = unit_of(name, field) if name in cases.numeric else None
            data["held_back"] = cases.held_back and data["read_by_model"]
            data["corrected"] = sum(name in each.corrected for each in cases.origins)
            data |= checked_figures(cases, name, data)
            data["warnings"] = [] if data["held_back"] else warnings_on(cases, name, data)
            notes += data["warnings"]
            column = _column(cases, name, pooled_below) | rows
            column["min_users"] = 1 if study.table or cases.owner else min_users
            yield Memory(
                id=memory_id("statistic", cases.owner, study.name, name),
                kind="statistic",
                user=cases.owner,
                text=_text(cases, data),
                valid_from=min((each.at for each in cases.origins if each.at), default=None),
                sources=cases.sources(name),
                data=data | cases.provenance() | {"keys": [_KEYS], COLUMN: column},
            )


def _column(cases: Cases, name: str, min_users: int) -> dict[str, Any]:
    """Each case's value, for counting at question time. It names no value that is pooled."""
    values = [
        v if v is None or isinstance(v, str) else spell_number(v) for v in cases.columns[name]
    ]
    if min_users > 1:
        shown = cases.common_values(name, range(len(cases)), min_users)
        pairs = zip(values, cases.columns[name], strict=True)
        values = [text if v is None or str(v) in shown else OTHER for text, v in pairs]
    named = set(values) - {OTHER}
    aliases = {a: v for a, v in cases.aliases.get(name, {}).items() if v in named and a != plain(v)}
    declared = cases.study.columns.get(name, StudyField()).values
    return pack_values(values, declared) | {"aliases": aliases, "about": cases.study.about}


def _is_telling(data: Mapping[str, Any], min_users: int) -> bool:
    """Of what nobody asked for, a count is worth having only if it tells cases apart."""
    if "numbers" in data:
        return bool(data["total"] - data["unknown"] >= 2 * min_users)
    return len(data["counts"]) > 1


def _text(cases: Cases, data: Mapping[str, Any]) -> str:
    name, total, period = data["field"], data["total"], data["period"]
    if data["held_back"]:
        return (
            f"Statistic for {cases.study.name}, held back: its {label(name)} was read in a "
            f"language that the reader does not know, and nobody has checked it. "
            f"{cases.subject(name)}"
        )
    is_unchecked = data["read_by_model"] and not data["checked"]
    whole = counted(total, "user" if data["count"] == "users" else "case")
    whole = whole if cases.discovered else f"all {whole}"
    span = f" from {period['from']} to {period['to']}" if period else ""
    figures = [_numbers(data)] if "numbers" in data else _shares(data["counts"], total)
    figures += [f"unknown in {data['unknown']}"] if data["unknown"] else []
    parts = [
        f"Statistic for {cases.study.name}{f' ({UNCHECKED})' if is_unchecked else ''}:",
        cases.subject(name),
        f"Counted over {whole}{span}, {label(name)} is {', '.join(figures)}.",
        _ratio(data),
        _breakdown(data),
        _change(data, cases.study.period),
        _checked(data),
        *(f"Note: {each}." for each in data["warnings"]),
        "This study was discovered, not declared." if cases.discovered else "",
        "These cases are a sample: there are more." if cases.sampled else "",
    ]
    return " ".join(filter(None, parts))


def _checked(data: Mapping[str, Any]) -> str:
    if not data["checked"]:
        return ""
    text = (
        f"A model read the values, and gets {_percent(data['accuracy'])} right, going by "
        f"{counted(data['checked'], 'case')} labelled by {listed(data['checked_by'], 'and')}."
    )
    text += f" It took {data['missed']} of them for no case." if data["missed"] else ""
    shares = [
        f"{value} {e['share']:.0%} ({e['low']:.0%} to {e['high']:.0%})"
        for value, e in list(data.get("estimates", {}).items())[:MAX_ESTIMATES_LISTED]
    ]
    if shares and "numbers" not in data:
        text += f" Corrected for its errors, with 95% intervals: {', '.join(shares)}."
    return text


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
