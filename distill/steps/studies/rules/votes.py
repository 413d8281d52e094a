"""Which cases a rule may be learned from."""

from collections import defaultdict

from distill.config.studies import OUTCOME
from distill.steps.studies.cases import Cases

MIN_VOTES = 3
"""However few the others have, a user has so many votes."""
MIN_COMPLETE = 0.7
"""Where this share of cases has every field, the rest are left out: they would pass for noise."""


def voting_rows(cases: Cases) -> list[int]:
    """The decided cases read without doubt in which the agent had no rule, once each."""
    fields, outcomes = list(cases.fields.values()), cases.columns[OUTCOME]
    gaps = [values.count(None) for values in zip(*fields, strict=True)]
    rows = [
        row
        for row, missing in enumerate(gaps)
        if missing < len(fields) and outcomes[row] is not None
        if not (cases.origins[row].primed or cases.origins[row].doubts)
    ]
    complete = [row for row in rows if not gaps[row]]
    if len(complete) >= MIN_COMPLETE * len(rows) and _all_outcomes(cases, complete, rows):
        rows = complete
    return rows if cases.study.table or cases.owner else _fair_shares(cases, rows)


def _all_outcomes(cases: Cases, some: list[int], rows: list[int]) -> bool:
    outcomes = cases.columns[OUTCOME]
    return {outcomes[row] for row in some} == {outcomes[row] for row in rows}


def _fair_shares(cases: Cases, rows: list[int]) -> list[int]:
    """A user's repeats count once, and nobody has more than an eighth of the others' votes."""
    by_user: dict[str | None, dict[object, int]] = defaultdict(dict)
    for row in rows:
        values = tuple(column[row] for column in cases.columns.values())
        by_user[cases.origins[row].user][values] = row
    total = sum(map(len, by_user.values()))
    return sorted(
        row
        for own in by_user.values()
        for row in sorted(own.values())[-max(MIN_VOTES, (total - len(own)) // 8) :]
    )
