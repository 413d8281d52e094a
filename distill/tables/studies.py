"""Studies and their cases, as the last run left them in the tables."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from distill.config.studies import Study
from distill.errors import UsageError
from distill.store.conversations import local_time
from distill.tables.reader import Tables
from distill.times import to_iso

Record = dict[str, Any]
MAX_LISTED_KEYS = 200

_IN_TIME_ORDER = """
    CASE WHEN user_id IS NULL THEN try_cast(conversation_id AS BIGINT) END {0},
    coalesce(started_at, '-infinity') {0}, user_id {0}, conversation_id {0}
"""


@dataclass(frozen=True)
class StoredStudy:
    record: Record
    """What the step says of it: its sizes, notes and rule."""
    reading: Record
    """Its columns, their spellings, and the labelled sample."""

    @property
    def name(self) -> str:
        return str(self.record["study"])

    @property
    def owner(self) -> str | None:
        """The user, where the cases are theirs alone."""
        return self.record["user"] or None

    @cached_property
    def definition(self) -> Study:
        return Study.model_validate(self.record["definition"])


@dataclass(frozen=True)
class Choice:
    """Which of a study's cases. Whatever is given must hold."""

    user: str | None = None
    conversation: str | None = None
    against: bool = False
    unknown: bool = False
    """With any value unknown."""
    clause: int | None = None
    waiting_clause: int | None = None
    field: str | None = None
    values: Sequence[str | None] | None = None
    """Of `field`. None among them is unknown."""
    other_than: Sequence[str] | None = None
    between: Sequence[float] | None = None
    outcome: str | None = None


def stored_studies(tables: Tables) -> list[StoredStudy]:
    rows = tables.rows("SELECT record, reading FROM studies")
    return [StoredStudy(*map(json.loads, row)) for row in rows]


def find_study(found: Sequence[StoredStudy], name: str, user: str | None) -> StoredStudy:
    named = [each for each in found if each.name == name]
    if not named:
        known = ", ".join(dict.fromkeys(each.name for each in found)) or "none"
        raise UsageError(f"The last run had no study {name!r:.80}. Its studies: {known}.")
    own = [each for each in named if user is None or each.owner in (None, user)]
    if len(own) != 1:
        users = " or ".join(str(each.owner) for each in named)
        raise UsageError(f"The cases of {name!r} are not shared. Give --user {users}.")
    return own[0]


def count_cases(tables: Tables, study: StoredStudy, choice: Choice) -> int:
    chosen, parameters = _chosen(study, choice)
    return int(tables.rows(f"SELECT count(*) {chosen}", *parameters)[0][0])


def list_cases(
    tables: Tables, study: StoredStudy, choice: Choice, latest: slice | None = None
) -> list[Record]:
    """All in time order, or a slice of them counted from the latest."""
    chosen, parameters = _chosen(study, choice)
    order = _IN_TIME_ORDER.format("DESC" if latest else "ASC")
    page = f"LIMIT {latest.stop - latest.start} OFFSET {latest.start}" if latest else ""
    heads = tables.records(f"{chosen} ORDER BY {order} {page}", *parameters)
    values = _values_near(tables, study, choice, heads)
    places = {name: place for place, name in enumerate(study.reading["columns"])}
    by_case = defaultdict(list)
    for each in sorted(values, key=lambda each: places.get(each["field"], 0)):
        by_case[each["user_id"], each["conversation_id"]].append(each)
    return [_case(each, by_case[each["user_id"], each["conversation_id"]]) for each in heads]


def _values_near(
    tables: Tables, study: StoredStudy, choice: Choice, heads: Sequence[Record]
) -> list[Record]:
    """Those of these cases, and perhaps of others: a filter is far quicker than a join."""
    near = _given(("user_id = ?", choice.user or study.owner))
    if len(heads) <= MAX_LISTED_KEYS:
        keys = ["conversation_id"] if study.definition.table else ["user_id", "conversation_id"]
        for column in keys:
            near.append((f"list_contains(?::VARCHAR[], {column})", [e[column] for e in heads]))
    return tables.records(
        f"FROM case_values WHERE study = ? {_all(near)}", study.name, *(value for _, value in near)
    )


def _case(head: Record, values: Sequence[Record]) -> Record:
    return {
        "id": head["conversation_id"],
        "user": head["user_id"],
        "at": to_iso(local_time(head["started_at"], head["offset_s"])),
        "values": {e["field"]: e["value"] if e["number"] is None else e["number"] for e in values},
        "quotes": {
            e["field"]: {"message_id": e["message_id"], "quote": e["quote"]}
            for e in values
            if e["quote"] is not None
        },
        "in_doubt": [e["field"] for e in values if e["in_doubt"]],
        "corrected": {e["field"]: e["read_as"] for e in values if e["is_corrected"]},
        "given_rule": head["given_rule"],
        "against": head["is_against"],
    }


def _chosen(study: StoredStudy, choice: Choice) -> tuple[str, list[Any]]:
    of_case = _given(
        ("user_id = ?", study.owner),
        ("user_id = ?", choice.user),
        ("conversation_id = ?", choice.conversation),
        ("is_against = ?", choice.against or None),
        ("clause = ?", choice.clause),
        ("waiting_clause = ?", choice.waiting_clause),
        ("outcome = ?", choice.outcome),
    )
    low, high = choice.between or (None, None)
    of_value = _given(
        ("(value IS NULL) = ?", choice.unknown or None),
        ("field = ?", choice.field),
        ("list_position(?::VARCHAR[], value) IS NOT NULL", choice.values),
        ("NOT list_contains(?::VARCHAR[], value)", choice.other_than),
        ("number >= ?", low),
        ("number <= ?", high),
    )
    query, parameters = "FROM cases c", []
    if of_value:
        query += (
            f" SEMI JOIN (FROM case_values WHERE study = ? {_all(of_value)}) v "
            "ON c.user_id IS NOT DISTINCT FROM v.user_id AND c.conversation_id = v.conversation_id"
        )
        parameters += [study.name, *(value for _, value in of_value)]
    parameters += [study.name, *(value for _, value in of_case)]
    return f"{query} WHERE study = ? {_all(of_case)}", parameters


def _given(*conditions: tuple[str, Any]) -> list[tuple[str, Any]]:
    return [(sql, value) for sql, value in conditions if value is not None]


def _all(conditions: Sequence[tuple[str, Any]]) -> str:
    return " ".join(f"AND {sql}" for sql, _ in conditions)
