"""How right a field is read, by the labelled sample, and what a reader of it should be told."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from distill.conditions import plain
from distill.steps.studies.cases import Cases
from distill.steps.studies.counting import OTHER, shifted_share
from distill.steps.studies.labels.estimates import (
    UNKNOWN,
    Pair,
    Unlabelled,
    accuracy_of,
    estimates_of,
)
from distill.text.amounts import read_number
from distill.times import from_iso
from distill.wording import counted, label, spell_number

MIN_CHECKED = 20
"""With fewer labelled cases, the intervals are too wide to be of much use."""
MIN_CHECKED_TO_TRUST_GUESSES = 10
MIN_CASES_TO_DRIFT = 20


def is_read_by_model(cases: Cases, name: str) -> bool:
    declared = cases.study.columns.get(name)
    return bool(declared and declared.question)


def sample_of(cases: Cases, name: str) -> list[Pair]:
    """The sampled conversations whose label has this field, with values as the column has them."""
    if not (cases.check and is_read_by_model(cases, name)):
        return []
    spell = _speller(cases, name)
    return [
        Pair(
            e["chance"], *(v if v is None else spell(v.get(name)) for v in (e["truth"], e["read"]))
        )
        for e in cases.check["sample"]
        if e["truth"] is None or name in e["truth"]
    ]


def checked_figures(cases: Cases, name: str, figures: Mapping[str, Any]) -> dict[str, Any]:
    """What labels add to a statistic's data."""
    sample = sample_of(cases, name)
    checked = sum(each.truth is not None for each in sample)
    if not (checked and cases.check):
        return {"checked": 0}
    data = {
        "checked": checked,
        "checked_by": cases.check["by"],
        "reader": "taught" if cases.check["taught"] else "analyst",
        "accuracy": accuracy_of(sample) or 0.0,
        "missed": sum(each.truth is not None and each.read is None for each in sample),
    }
    counts = figures["counts"] | {UNKNOWN: figures["unknown"]}
    is_ranges = name in cases.numeric and any(" to " in each for each in counts)
    if cases.study.count == "conversations" and not is_ranges:

        def pooled(value: str | None) -> str | None:
            return OTHER if value is not None and value not in counts and OTHER in counts else value

        sample = [Pair(each.chance, pooled(each.truth), pooled(each.read)) for each in sample]
        data["estimates"] = estimates_of(counts, sample, Unlabelled(*cases.check["unlabelled"]))
    return data


def warnings_on(cases: Cases, name: str, data: Mapping[str, Any]) -> list[str]:
    """Each is a clause for the operator and for agents."""
    found, field = [], label(name)
    labelled = {each.truth for each in sample_of(cases, name)} - {None}
    if data["read_by_model"] and 2 * data["unknown"] > data["total"]:
        found.append(f"{field} is unknown in most cases ({data['unknown']} of {data['total']})")
    if 0 < data["checked"] < min(MIN_CHECKED, data["total"]):
        few = counted(data["checked"], "case")
        found.append(f"{field} is labelled in only {few}, so its intervals are wide")
    elif len(labelled) == 1 and data["checked"] < data["total"]:
        found.append(f"all labels of {field} have one value, so the reading of others is untested")
    if data["checked"] and (day := _drifted_after(cases, name)):
        found.append(f"{field} has drifted since the sample ends, on {day}, and needs more labels")
    return found


def without_guesses(cases: Cases, notes: list[str]) -> Cases:
    """Until labels check them, values read in a language that the reader lacks are unknown."""
    guessed = [not each.legible for each in cases.origins]
    labelled = sum(e["truth"] is not None for e in cases.check["sample"]) if cases.check else 0
    if not any(guessed) or labelled >= MIN_CHECKED_TO_TRUST_GUESSES:
        return cases
    is_held = 2 * sum(guessed) > len(cases)
    notes.append(
        f"the local reader does not know the language of {counted(sum(guessed), 'case')}, so "
        f"{'its figures are held back' if is_held else 'their values count as unknown'}. Label a "
        f"sample with `distill review {cases.study.name}`, or add [chat]"
    )
    columns = {
        name: [None if is_held or out else v for v, out in zip(column, guessed, strict=True)]
        for name, column in cases.columns.items()
        if is_read_by_model(cases, name)
    }
    return replace(cases, columns=cases.columns | columns, held_back=is_held)


def _drifted_after(cases: Cases, name: str) -> str | None:
    """The sample's last day, if the cases since then are read otherwise than those before."""
    times = [from_iso(each["at"]) for each in cases.check["sample"]] if cases.check else []
    if not (end := max(filter(None, times), default=None)):
        return None
    periods: tuple[list[str], list[str]] = [], []
    for origin, value in zip(cases.origins, cases.columns[name], strict=True):
        kind = "known" if name in cases.numeric and value is not None else str(value)
        periods[bool(origin.at and origin.at > end)].append(
            "in doubt" if name in origin.doubts else kind
        )
    is_enough = min(map(len, periods)) >= MIN_CASES_TO_DRIFT
    return str(end.date()) if is_enough and shifted_share(*periods) else None


def _speller(cases: Cases, name: str) -> Callable[[str | None], str]:
    spellings = {plain(each): str(each) for each in set(cases.columns[name]) - {None}}
    spellings |= cases.aliases.get(name, {})

    def spell(value: str | None) -> str:
        if name in cases.numeric:
            return UNKNOWN if (number := read_number(value)) is None else spell_number(number)
        return UNKNOWN if value is None else spellings.get(plain(value), plain(value))

    return spell
