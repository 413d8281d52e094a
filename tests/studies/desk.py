"""Studies whose cases come from metadata, so that no model is needed."""

from datetime import date, timedelta

from distill.config.studies import Study
from distill.steps.studies.gathering import recorded_cases
from distill.steps.studies.rules.rule import rule_on
from tests.support import chat, only_steps

SETTINGS = only_steps("studies")
PERK = """
[[study]]
name = "perk"
fields.job = { from = "metadata.job" }
outcome = { from = "outcome" }
"""


def day(number):
    return f"{date(2025, 1, 1) + timedelta(number)}T10:00:00Z"


def talk(number, outcome, user=None, **metadata):
    user = user or f"u{number}"
    turns = "May I have the perk?", "Let me see."
    return chat(f"c{number}", user, *turns, at=day(number), outcome=outcome, metadata=metadata)


def cases_of(rows, primed=(), **declared):
    """Each row has `outcome`, the fields and perhaps `user`. They fall on successive days."""
    names = [name for name in rows[0] if name not in ("outcome", "user")]
    fields = {name: {"from": f"metadata.{name}"} for name in names}
    outcome = {"outcome": {"from": "outcome"}} if "outcome" in rows[0] else {}
    study = Study.model_validate({"name": "perk", "fields": fields, **outcome} | declared)
    records = [
        {
            "user": row.get("user", f"u{n}"),
            "conversation": f"c{n}",
            "at": day(n),
            "values": {name: None if v is None else str(v) for name, v in row.items()},
            "quotes": {},
            "primed": n in primed,
        }
        for n, row in enumerate(rows)
    ]
    return recorded_cases(study, records, [])


def rule_of(rows, primed=(), **declared):
    return rule_on(cases_of(rows, primed, **declared), [], 3, []).memories[-1]


def jobs(**outcomes):
    """jobs(pilot="yes yes", baker="no") gives three cases."""
    return [
        {"job": job, "outcome": each} for job, text in outcomes.items() for each in text.split()
    ]
