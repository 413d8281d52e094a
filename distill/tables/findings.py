"""The rows of studies, cases and topics, from the records that their steps keep."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from distill.conditions import Value
from distill.config.studies import OUTCOME, Study
from distill.steps.step import Record
from distill.steps.studies.cases import Cases, StudyError
from distill.steps.studies.gathering import final_records, recorded_cases
from distill.steps.studies.labels.checks import without_guesses
from distill.steps.studies.labels.sampling import order_of, pool_of
from distill.steps.studies.rules.checking import deciding_clauses
from distill.steps.studies.sensitive import pooled
from distill.steps.studies.synonyms import merge_synonyms
from distill.steps.studies.tables import table_cases
from distill.steps.topics.gists import leaf_key
from distill.steps.topics.shared import homes
from distill.store.results import step_records
from distill.store.warehouse import Warehouse
from distill.times import EARLIEST, from_iso, in_utc, offset_s
from distill.wording import spell_number

STEPS = ("likeness", "cases", "teaching", "studies", "discovery", "gists", "shared_topics")
"""The rows change only if the results of these do."""

Rows = dict[str, list[tuple[Any, ...]]]
"""By table, with its columns in order."""


def finding_rows(warehouse: Warehouse, root: Path, min_users: int) -> Rows:
    rows: Rows = defaultdict(list)
    _add_studies(rows, warehouse, root, min_users)
    _add_topics(rows, warehouse)
    return rows


def _add_studies(rows: Rows, warehouse: Warehouse, root: Path, min_users: int) -> None:
    def records(step: str) -> list[Record]:
        return [record for _, record in step_records(warehouse, step)]

    discovery = records("discovery")
    declared = final_records(records("cases"), records("teaching"))
    likeness = {(u, r["conversation"]): r["to"] for u, r in step_records(warehouse, "likeness")}
    for record in (each for each in records("studies") + discovery if "definition" in each):
        study = Study.model_validate(record["definition"])
        found = discovery if record["discovered"] else declared.get(study.name, [])
        cases = _cases_of(study, record, found, root)
        ruled = pooled(without_guesses(cases, []), min_users, None)
        _add_cases(rows, cases, *_clauses(warehouse, record, ruled))
        rows["studies"].append(_study_row(record, cases, len(likeness)))
        if study.needs_reading and not record["discovered"]:
            rows["samples"] += _sample_rows(study.name, likeness)
    rows["samples"] = list(dict.fromkeys(rows["samples"]))  # a study that several users each own


def _cases_of(study: Study, record: Record, found: Sequence[Record], root: Path) -> Cases:
    """As the study counted them. Where it could not, its notes say why."""
    owner = record["user"]
    read = [
        each
        for each in found
        if "values" in each and each["study"] == study.name and owner in (None, each["user"])
    ]
    try:
        cases = table_cases(study, root, []) if study.table else recorded_cases(study, read, [])
    except StudyError:
        cases = Cases(study, [], {})
    check = next((each["check"] for each in found if "check" in each and not owner), None)
    return replace(merge_synonyms(cases, record["synonyms"]), owner=owner, check=check)


def _clauses(
    warehouse: Warehouse, record: Record, cases: Cases
) -> tuple[list[int | None], list[int | None], list[bool]]:
    """For each case: its clause of the served rule, of the waiting one, and if it is against."""

    def decided(rule: Record | None, since: datetime = EARLIEST) -> list[int | None]:
        if not (rule and len(cases)):
            return [None] * len(cases)
        found = deciding_clauses(rule["clauses"], cases)
        return [
            None if outcome is None or (origin.at or EARLIEST) < since else clause
            for clause, outcome, origin in zip(
                found, cases.columns[OUTCOME], cases.origins, strict=True
            )
        ]

    served = decided(record["rule"], _rule_start(warehouse, record))
    against = [
        at is not None and record["rule"]["clauses"][at]["outcome"] != cases.columns[OUTCOME][row]
        for row, at in enumerate(served)
    ]
    return served, decided(record["waiting"]), against


def _rule_start(warehouse: Warehouse, record: Record) -> datetime:
    """A rule that replaced an earlier one says nothing of the cases before it."""
    starts = warehouse.rows(
        "SELECT record->>'valid_from' FROM (FROM memories WHERE kind = 'rule' "
        "AND user_id IS NOT DISTINCT FROM ?) WHERE (record->>'$.data.study') = ? "
        "AND (record->>'status') = 'active' AND (record->>'$.data.since') IS NOT NULL",
        record["user"],
        record["study"],
    )
    return (from_iso(starts[0][0]) if starts else None) or EARLIEST


def _add_cases(
    rows: Rows,
    cases: Cases,
    served: Sequence[int | None],
    waiting: Sequence[int | None],
    against: Sequence[bool],
) -> None:
    outcomes = cases.columns.get(OUTCOME, [None] * len(cases))
    for row, origin in enumerate(cases.origins):
        key = origin.user, cases.study.name, origin.id
        clauses = [None if at is None else at + 1 for at in (served[row], waiting[row])]
        when = in_utc(origin.at), offset_s(origin.at)
        rows["cases"].append((*key, *when, outcomes[row], *clauses, against[row], origin.primed))
        for name, column in cases.columns.items():
            marks = name in origin.doubts, name in origin.corrected, origin.corrected.get(name)
            quote = origin.quotes.get(name, (None, None))
            rows["case_values"].append((*key, name, *_typed(column[row]), *quote, *marks))


def _typed(value: Value) -> tuple[str | None, float | None]:
    return (value, None) if isinstance(value, str | None) else (spell_number(value), value)


def _study_row(record: Record, cases: Cases, conversations: int) -> tuple[Any, ...]:
    shown = {key: value for key, value in record.items() if key not in ("synonyms", "against")}
    reading = {
        "columns": list(cases.columns),
        "numeric": sorted(cases.numeric),
        "aliases": cases.aliases,
        "check": cases.check,
        "conversations": conversations,
    }
    return (
        *(record[key] for key in ("study", "user", "discovered", "cases", "users")),
        record.get("checked", 0),
        record["state"],
        record["rule"] and record["rule"]["text"],
        json.dumps(shown),
        json.dumps(reading),
    )


def _sample_rows(study: str, likeness: dict[tuple[str, str], Record]) -> list[tuple[Any, ...]]:
    pool = pool_of(study, likeness)
    order = order_of(study, {key: likeness[key].get(study, -1) for key in pool})
    return [(study, *e.key, e.priority, e.weight, len(pool) / len(likeness)) for e in order]


def _add_topics(rows: Rows, warehouse: Warehouse) -> None:
    """A shared topic's sources name no user, and two users' conversations can have one id."""
    shown = warehouse.rows(
        "SELECT id, (record->'data')::VARCHAR FROM memories WHERE step = 'shared_topics' "
        "ORDER BY position"
    )
    topics = {id_: json.loads(data) for id_, data in shown}
    parents = {child: id_ for id_, data in topics.items() for child in data["children"]}
    rows["topics"] = [
        (id_, parents.get(id_), e["level"], e["title"], e["size"], bool(e.get("growing")))
        for id_, e in topics.items()
    ]
    home = homes([record for _, record in step_records(warehouse, "shared_topics")])
    for user, gist in step_records(warehouse, "gists") if topics else ():
        if (id_ := home.get(leaf_key(user, gist))) in topics:
            at = in_utc(from_iso(gist["at"]))
            rows["topic_members"].append((user, id_, gist["conversation"], at))
