"""A study's statistics and rule, with the figures that the labels still waiting will give."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from distill.console.visit import Visit
from distill.memory import Memory
from distill.steps.studies.cases import Cases
from distill.steps.studies.counting import OTHER
from distill.steps.studies.labels.checks import checked_figures, sample_of, warnings_on
from distill.steps.studies.labels.entries import Label, labels_in
from distill.steps.studies.labels.estimates import UNKNOWN
from distill.steps.studies.labels.sampling import Key, chances_of
from distill.steps.studies.reading.corrections import LABEL
from distill.tables.reader import Tables
from distill.tables.studies import Record, StoredStudy


def findings_of(tables: Tables, study: StoredStudy, kind: str) -> list[Memory]:
    """From the tables, where they come without their sources, which may be very many."""
    rows = tables.rows(
        "SELECT id, text, data FROM memories WHERE kind = ? AND user_id IS NOT DISTINCT FROM ? "
        "AND status = 'active'",
        kind,
        study.owner,
    )
    found = (
        Memory(id_, kind, study.owner, text, data=json.loads(data)) for id_, text, data in rows
    )
    return [each for each in found if each.data["study"] == study.name]


def previewed(visit: Visit, study: StoredStudy) -> tuple[list[Memory], int]:
    """The statistics, and how many labels they count that no run has seen yet.

    Each such label is set beside what the last run read, which it did without that label.
    """
    statistics, definition = findings_of(visit.tables, study, "statistic"), study.definition
    if study.owner or not any(each.action == LABEL for each in visit.waiting):
        return statistics, 0
    applied = visit.tables.entries("action = ? AND is_applied", LABEL)
    old, labels = labels_in(applied, definition), labels_in(applied + visit.waiting, definition)
    new = {key: each for key, each in labels.items() if each.draw and key not in old}
    check = study.reading["check"] or _no_check(study)
    # Where the sizes differ, a chat model has labelled too, and perhaps the same conversations.
    if not new or len(check["sample"]) != sum(bool(each.draw) for each in old.values()):
        return statistics, 0
    chances = chances_of((key, each.draw) for key, each in labels.items() if each.draw)
    read = _as_read(visit.tables, study, list(new))
    added = [
        {
            "at": None,
            "chance": chances[key],
            "truth": each.values if each.is_case else None,
            "read": read.get(key),
        }
        for key, each in new.items()
    ]
    cases, others = check["unlabelled"]
    check = check | {
        "sample": _with_more_reach(check["sample"], old, new) + added,
        "unlabelled": [cases - len(read), max(0, others - len(new) + len(read))],
    }
    return [_rechecked(each, study, check, added) for each in statistics], len(new)


def _no_check(study: StoredStudy) -> Record:
    cases = study.record["cases"]
    unlabelled = [cases, study.reading["conversations"] - cases]
    return {"sample": [], "unlabelled": unlabelled, "by": [], "taught": False}


def _as_read(tables: Tables, study: StoredStudy, keys: list[Key]) -> dict[Key, Record]:
    """Of those that were taken for cases, the values before any correction."""
    with tables.wanted(user_id=(k[0] for k in keys), conversation_id=(k[1] for k in keys)):
        rows = tables.rows(
            "SELECT user_id, conversation_id, field, if(is_corrected, read_as, value) "
            "FROM case_values SEMI JOIN wanted USING (user_id, conversation_id) WHERE study = ?",
            study.name,
        )
    read: dict[Key, Record] = defaultdict(dict)
    for user, conversation, name, value in rows:
        read[user, conversation][name] = value
    return dict(read)


def _with_more_reach(
    sample: list[Record], old: Mapping[Key, Label], new: Mapping[Key, Label]
) -> list[Record]:
    """Labelling on has given each earlier conversation more of a chance to be drawn."""
    if not sample:
        return []
    earlier, later = ([e.draw for e in each.values() if e.draw] for each in (old, new))
    growth = max(e.reach for e in earlier + later) / max(e.reach for e in earlier)
    pool = max(each.pool for each in earlier)
    # Without times no drift is looked for, which takes all the cases.
    return [each | {"at": None, "chance": min(pool, each["chance"] * growth)} for each in sample]


def _rechecked(statistic: Memory, study: StoredStudy, check: Record, added: list[Record]) -> Memory:
    data, reading, name = statistic.data, study.reading, statistic.data["field"]
    spellings: dict[str, Any] = {name: list(data["counts"])}
    cases = Cases(
        study.definition, [], spellings, set(reading["numeric"]), reading["aliases"], check=check
    )
    counts = Counter(data["counts"] | {UNKNOWN: data["unknown"]})
    for pair in sample_of(replace(cases, check={"sample": added}), name):
        for value, step in ((pair.read, -1), (pair.truth, 1)):
            if value is not None:
                counts[OTHER if value not in counts and OTHER in counts else value] += step
    figures = {"unknown": max(0, counts.pop(UNKNOWN)), "counts": dict(+counts)}
    data = data | checked_figures(cases, name, figures)
    return replace(statistic, data=data | {"warnings": warnings_on(cases, name, data)})
