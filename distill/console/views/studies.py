"""Studies: their charts and rules, the cases behind each, and decisions about a rule."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from distill.conditions import describe
from distill.console.addresses import Link, NotFound
from distill.console.figures import findings_of, previewed
from distill.console.visit import Form, Page, Visit, rows_of
from distill.errors import UsageError
from distill.hashing import fingerprint
from distill.memory import Memory
from distill.pipeline.decisions import rule_entry
from distill.report.charts import MAX_BARS, Bar, Chart, chart_of
from distill.report.placement import shortened
from distill.steps.studies.counting import OTHER, UNKNOWN
from distill.steps.studies.rules.checking import fields_of
from distill.steps.studies.rules.standing import ACTIONS
from distill.tables.studies import (
    Choice,
    StoredStudy,
    count_cases,
    find_study,
    list_cases,
    stored_studies,
)
from distill.wording import label, spell_number

LABEL_CHARACTERS = 80
"""Where the report's charts cut a label. One that they cut would no longer be a link."""

CasesAt = Callable[..., str]


def studies(visit: Visit) -> Page:
    return Page("studies.html", "studies", {"studies": stored_studies(visit.tables)})


def study(visit: Visit, study: str, owner: str | None = None) -> Page:
    found = study_named(visit, study, owner)
    cases_at = partial(visit.to, "cases", study=study, owner=owner)
    statistics, new_labels = previewed(visit, found)
    served = findings_of(visit.tables, found, "rule")
    waiting = [each for each in visit.waiting if each.target.get("study") == study]
    context = {
        "study": found,
        "charts": [linked_chart(each, cases_at) for each in statistics],
        "new_labels": new_labels,
        "served": served and _linked_rule(served[0], "clause", cases_at),
        "proposed": found.record["waiting"]
        and _linked_rule(_waiting_rule(visit, found), "waiting_clause", cases_at),
        "decisions": _decisions(found),
        "waiting_decisions": [e for e in waiting if e.action in ACTIONS and e.user == owner],
        "waiting": Counter(each.action for each in waiting),
    }
    return Page("study.html", "studies", context)


def cases(visit: Visit, study: str, owner: str | None = None, page: int = 0, **asked: Any) -> Page:
    found = study_named(visit, study, owner)
    choice, title = _choice(visit, found, **asked)
    listed = list_cases(visit.tables, found, choice, rows_of(page))
    context = {
        "study": found,
        "title": title,
        "cases": listed,
        "total": count_cases(visit.tables, found, choice),
        "page": page,
        "waiting": {
            (each.user, str(each.target.get("conversation_id")))
            for each in visit.waiting
            if each.target.get("study") == study
        },
    }
    return Page("cases.html", "studies", context)


def decide(visit: Visit, form: Form, study: str, decision: str, rule: str, **of: str) -> None:
    """`rule` is the mark of what the page showed, which a run may have changed since."""
    found = study_named(visit, study, of.get("owner"))
    if _decisions(found).get(decision) != rule:
        raise UsageError("The rule is no longer as the page showed it. Look at it again.")
    visit.post([rule_entry(found, decision)])


def study_named(visit: Visit, name: str, owner: str | None) -> StoredStudy:
    try:
        return find_study(stored_studies(visit.tables), name, owner)
    except UsageError:
        raise NotFound("The last run had no such study.") from None


def linked_chart(statistic: Memory, cases_at: CasesAt) -> Chart:
    chart, data = chart_of(statistic), statistic.data

    def link(text: str, **asked: Any) -> Link:
        return Link(shortened(text, LABEL_CHARACTERS), cases_at(**asked))

    def of_value(field: str, value: str) -> Link:
        return link(value, field=field, value=value)

    name, bars = data["field"], []
    for bar in chart.bars:
        if data["unknown"] and bar is chart.bars[-1]:
            leads_on = link(bar.label, field=name)
        elif bar.label in data["counts"]:
            leads_on = of_value(name, bar.label)
        else:
            leads_on = link(bar.label, field=name, rarer=True)
        bars.append(replace(bar, label=leads_on))
    estimates = {of_value(name, v): each for v, each in data.get("estimates", {}).items()}
    groups: dict[str, list[Bar]] = {
        link(group, field=data["by"]["field"], value=None if group == UNKNOWN else group): stack
        for group, stack in chart.groups.items()
    }
    memory = replace(statistic, data=data | {"estimates": estimates})
    return replace(chart, memory=memory, bars=bars, groups=groups)


def _linked_rule(rule: Memory, column: str, cases_at: CasesAt) -> Memory:
    clauses = [
        each | {"outcome": Link(each["outcome"], cases_at(**{column: number}))}
        for number, each in enumerate(rule.data["clauses"], 1)
    ]
    return replace(rule, data=rule.data | {"clauses": clauses})


def _waiting_rule(visit: Visit, study: StoredStudy) -> Memory:
    """It is no memory yet, so its clauses are counted here."""
    rule = study.record["waiting"]
    rows = visit.tables.rows(
        "SELECT waiting_clause, outcome, given_rule, count(*) FROM cases WHERE study = $1 "
        "AND ($2::VARCHAR IS NULL OR user_id = $2) GROUP BY ALL",
        study.name,
        study.owner,
    )
    clauses = [each | {"support": 0, "counterexamples": 0} for each in rule["clauses"]]
    for number, outcome, given_rule, count in (row for row in rows if row[0]):
        if outcome != clauses[number - 1]["outcome"]:
            clauses[number - 1]["counterexamples"] += count
        elif not given_rule:
            clauses[number - 1]["support"] += count
    categories = (name for name in fields_of(clauses) if name not in study.reading["numeric"])
    data: dict[str, Any] = {
        "study": study.name,
        "clauses": clauses,
        "fields": {name: {"values": []} for name in categories},
        "basis": "stated" if study.definition.clauses else "learned",
        "otherwise": study.definition.otherwise,
        "since": None,
    }
    return Memory("", "rule", study.owner, rule["text"], data=data)


def _decisions(study: StoredStudy) -> dict[str, str]:
    """What can be decided now, each with a mark of the clauses that it is about."""
    state, found = study.record["state"], {}
    possible = {
        "approve": state != "held back",
        "pin": state != "pinned",
        "block": state not in ("none", "blocked"),
        "release": state in ("pinned", "blocked"),
    }
    for decision in filter(possible.get, possible):
        with suppress(UsageError):
            found[decision] = fingerprint(rule_entry(study, decision).value)[:16]
    return found


def _choice(
    visit: Visit,
    study: StoredStudy,
    field: str | None = None,
    value: str | None = None,
    rarer: bool = False,
    between: list[float] | None = None,
    clause: int | None = None,
    waiting_clause: int | None = None,
    against: bool = False,
) -> tuple[Choice, str]:
    """The cases that a bar or a clause stands for, and those in words."""
    if number := clause or waiting_clause:
        rule = study.record["rule" if clause else "waiting"]
        if not rule or number > len(rule["clauses"]):
            raise NotFound("The study's rule no longer has this clause.")
        said = rule["clauses"][number - 1]
        title = f"Clause {number}: {describe(said['when']) or 'otherwise'}, {said['outcome']}"
        return Choice(clause=clause, waiting_clause=waiting_clause), title
    if field is None:
        return Choice(against=against), "Against the rule" if against else "All cases"
    if between:
        span = " to ".join(map(spell_number, between))
        return Choice(field=field, between=between), f"{label(field)} is {span}"
    if rarer or value == OTHER:
        statistics = findings_of(visit.tables, study, "statistic")
        named = [e for e in statistics if e.data["field"] == field]
        bars = [bar.label for each in named for bar in chart_of(each).bars[:MAX_BARS]]
        own = {name for each in named for name in each.data["counts"]} - {OTHER}
        others = bars if rarer else sorted(own)
        return Choice(field=field, other_than=others), f"{label(field)} has another value"
    return Choice(field=field, values=[value]), f"{label(field)} is {value or 'unknown'}"
