"""Counting a study's cases at question time."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta

import numpy as np

from distill.conditions import plain
from distill.errors import UsageError
from distill.serve.storage.collection import Mask
from distill.snapshot.case_tables import UNCHECKED, CaseTable, Codes, Column
from distill.text.amounts import read_number
from distill.wording import counted, label, listed, spell_number

PERIODS = ("week", "month")
UNKNOWN = "unknown"
MAX_LISTED = 30
_TRUTHS = {"true": "yes", "yes": "true", "false": "no", "no": "false"}


@dataclass(frozen=True)
class Count:
    total: int | None
    """None where it rests on too few users, or the study's figures are held back."""
    counts: dict[str, int] = field(default_factory=dict)
    """By the value of `by`. A group of too few users is left out."""
    text: str = ""


@dataclass(frozen=True)
class Question:
    where: Mapping[str, object]
    by: str | None = None
    since: date | None = None
    until: date | None = None


def find_table(tables: Mapping[str, CaseTable], study: str) -> CaseTable:
    if found := [each for name, each in tables.items() if plain(name) == plain(study)]:
        return tables.get(study, found[0])
    if not tables:
        raise UsageError("This snapshot has no study to count. `distill run` publishes them.")
    raise UsageError(f"There is no study {study!r:.80} to count. Studies: {', '.join(tables)}.")


def count_cases(table: CaseTable, question: Question) -> Count:
    where = {_field(table, name): _as_list(given) for name, given in question.where.items()}
    by = question.by and _field(table, question.by, *PERIODS)
    if question.since and question.until and question.since > question.until:
        raise UsageError(f"`since` ({question.since}) is after `until` ({question.until}).")
    used = [column for name, column in table.columns.items() if name in (*where, by)]
    if any(each.facts["held_back"] for each in table.columns.values()):
        return Count(None, {}, f"Count for {table.study}: held back until somebody has checked it.")
    chosen, conditions = _chosen(table, where, question)
    heading = f"Count for {table.study}{_trust(used or list(table.columns.values()))}:"
    tags = np.compress(chosen, table.tags)
    if len(tags) and np.count_nonzero(np.bincount(tags)) < table.min_users:
        few = f"the cases{conditions} are of fewer than {table.min_users} users"
        return Count(None, {}, f"{heading} {few}, so no number is given.")
    parts = [heading, f"{counted(len(tags), 'case')} of {len(chosen)}{conditions}."]
    counts: dict[str, int] = {}
    if by and len(tags):
        counts, withheld = _groups(table, by, chosen, tags)
        shown = [f"{name} {n}" for name, n in list(counts.items())[:MAX_LISTED]]
        shown += [f"{len(counts) - MAX_LISTED} more"] if len(counts) > MAX_LISTED else []
        parts += [f"By {label(by)}: {', '.join(shown)}."] if shown else []
        parts += [f"Groups of fewer than {table.min_users} users are left out."] if withheld else []
    return Count(len(tags), counts, " ".join(parts + _gaps(table, where, question)))


def _field(table: CaseTable, given: object, *others: str) -> str:
    names = {plain(name): name for name in (*others, *table.columns)}
    if plain(given) not in names:
        known = listed([*table.columns, *others], "and")
        raise UsageError(f"Study {table.study!r} has no field {given!r:.80}. It has {known}.")
    return names[plain(given)]


def _as_list(given: object) -> list[object]:
    values = list(given) if isinstance(given, list | tuple | set | frozenset) else [given]
    if not values or not all(isinstance(each, str | int | float | None) for each in values):
        raise UsageError(
            '`where` gives a field a value or a list, as in {"plan": ["gold", "pro"]}.'
        )
    return values


def _chosen(
    table: CaseTable, where: Mapping[str, list[object]], question: Question
) -> tuple[Mask, str]:
    """The cases that meet the conditions, and the conditions in words."""
    chosen, words = np.ones(len(table.days), dtype=np.bool_), []
    for name, values in where.items():
        column = table.columns[name]
        found = [_code(column, each) for each in values]
        wanted = np.zeros_like(chosen)
        for code in {code for code, _ in found if code is not None}:
            wanted |= column.codes == code
        chosen &= wanted
        words.append(f"{label(name)} is {listed([spelling for _, spelling in found])}")
    text = f" where {' and '.join(words)}" if words else ""
    if question.since or question.until:
        first, last = question.since or date.min, question.until or date.max
        chosen &= (table.days >= first.toordinal()) & (table.days <= last.toordinal())
        text += f" from {first}" if question.since else ""
        text += f" up to {last}" if question.until else ""
    return chosen, text


def _code(column: Column, given: object) -> tuple[int | None, str]:
    """None for a value that no case has."""
    codes = {plain(value): code for code, value in enumerate(column.values, 1)}
    key, number = plain(given), read_number(given, column.facts["unit"])
    spellings = key, column.facts["aliases"].get(key), _TRUTHS.get(key)
    for each in (*spellings, None if number is None else spell_number(number)):
        if each and given is not None and (code := codes.get(plain(each))):
            return code, column.values[code - 1]
    if given is None or key == UNKNOWN:
        return 0, UNKNOWN
    return None, f"{str(given)[:60]!r} (no published value)"


def _groups(table: CaseTable, by: str, chosen: Mask, tags: Codes) -> tuple[dict[str, int], bool]:
    """The groups that may be given, and whether any may not."""
    names, codes = _grouping(table, by, chosen)
    sizes = np.bincount(codes, minlength=len(names))
    is_shown = sizes > 0
    if table.min_users > 1:
        width = int(tags.max()) + 1
        seen = np.zeros(len(names) * width, dtype=np.bool_)
        seen[codes.astype(np.intp) * width + tags] = True
        is_shown = seen.reshape(-1, width).sum(axis=1) >= table.min_users
    order = np.argsort(-sizes, kind="stable") if by in table.columns else range(len(names))
    counts: dict[str, int] = {}
    for code in (each for each in order if is_shown[each]):
        counts[names[code]] = counts.get(names[code], 0) + int(sizes[code])
    return counts, bool(sizes[~is_shown].any())


def _grouping(table: CaseTable, by: str, chosen: Mask) -> tuple[list[str], Codes]:
    """The names of the groups, and each chosen case's place among them."""
    if column := table.columns.get(by):
        return [UNKNOWN, *column.values], np.compress(chosen, column.codes)
    if by not in table.periods:
        present = np.flatnonzero(np.bincount(table.days)).tolist()
        periods = [period_of(date.fromordinal(day), by) if day else UNKNOWN for day in present]
        places = {name: place for place, name in enumerate(dict.fromkeys(periods))}
        of_day = np.zeros(present[-1] + 1, dtype=np.min_scalar_type(len(places)))
        of_day[present] = [places[each] for each in periods]
        table.periods[by] = list(places), of_day.take(table.days)
    names, codes = table.periods[by]
    return names, np.compress(chosen, codes)


def period_of(day: date, by: str) -> str:
    """A week goes by its Monday."""
    return str(day - timedelta(day.weekday())) if by == "week" else str(day)[:7]


def _trust(columns: list[Column]) -> str:
    read = [each.facts for each in columns if each.facts["read_by_model"]]
    if not all(each["checked"] for each in read):
        return f" ({UNCHECKED})"
    worst = min((each["accuracy"] for each in read), default=None)
    return "" if worst is None else f" (as read by a model, about {worst:.0%} right)"


def _gaps(table: CaseTable, where: Mapping[str, object], question: Question) -> list[str]:
    """What the count cannot include. The statistics give these figures too."""
    size = len(table.days)
    unknown = {label(name): size - np.count_nonzero(table.columns[name].codes) for name in where}
    if question.since or question.until:
        unknown["date"] = size - np.count_nonzero(table.days)
    return [f"The {name} is unknown in {n} of all {size}." for name, n in unknown.items() if n]
