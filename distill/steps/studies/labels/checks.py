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
from distill.steps.studies.synonyms import Synonyms
from distill.text.amounts import read_number
from distill.text.keys import plain_key
from distill.times import from_iso
from distill.wording import counted, label, spell_number

MIN_CHECKED = 20
"""With fewer labelled cases, the intervals are too wide to be of much use."""
MIN_CHECKED_TO_TRUST_GUESSES = 10
MIN_STEM = 3
MIN_CASES_TO_DRIFT = 20


def is_read_by_model(cases: Cases, name: str) -> bool:
    declared = cases.study.columns.get(name)
    return bool(declared and declared.question)


def sample_of(cases: Cases, name: str) -> list[Pair]:
    """The sampled conversations whose label has this field, with values as the column has them."""
    if not (cases.check and is_read_by_model(cases, name)):
        return []
    spell, sample = _speller(cases, name), []
    for each in cases.check["sample"]:
        if each["truth"] is None or name in each["truth"]:
            truth, read = (
                v if v is None else spell(v.get(name)) for v in (each["truth"], each["read"])
            )
            is_same = is_open(cases, name) and truth and read and _is_short_for(read, truth)
            sample.append(Pair(each["chance"], truth, truth if is_same else read))
    return sample


def labelled_synonyms(cases: Cases) -> Synonyms:
    """Where a label spells out what was read, as "Philadelphia" does "Philly"."""
    synonyms: Synonyms = {}
    for name in (each for each in cases.columns if cases.check and is_open(cases, each)):
        sample = (e for e in (cases.check or {})["sample"] if e["truth"] and e["read"])
        pairs = {(e["truth"].get(name), e["read"].get(name)) for e in sample}
        labels = sorted({truth for truth, _ in pairs if truth})
        shorts = {read for _, read in pairs if read and read not in labels}
        meanings = {read: [e for e in labels if _is_short_for(read, e)] for read in sorted(shorts)}
        synonyms[name] = [
            [
                truth,
                *(read for read, e in meanings.items() if e == [truth] and (truth, read) in pairs),
            ]
            for truth in labels
        ]
    return {name: [each for each in groups if len(each) > 1] for name, groups in synonyms.items()}


def is_open(cases: Cases, name: str) -> bool:
    is_category = name not in cases.numeric and is_read_by_model(cases, name)
    return is_category and not cases.study.columns[name].values


def _is_short_for(short: str, full: str) -> bool:
    """By its initials, or by all of its letters but an ending."""
    letters, whole = plain_key(short), plain_key(full)
    initials = "".join(word[0] for word in plain(full).split())
    stem = letters[: max(MIN_STEM, len(letters) - 2)]
    return len(letters) < len(whole) and (
        letters == initials or (len(stem) >= MIN_STEM and whole.startswith(stem))
    )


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
