"""Clauses that the operator states, in the form that learned ones have."""

from distill.conditions import Clause, Condition, plain
from distill.config.studies import OUTCOME, Bounds
from distill.steps.studies.cases import Cases, StudyError
from distill.text.english.agreement import spell_truth


def stated_clauses(cases: Cases) -> list[Clause]:
    study = cases.study
    clauses = [
        {
            "when": [c for name, test in each.when.items() for c in _conditions(cases, name, test)],
            "outcome": as_spelled(cases, OUTCOME, each.outcome),
        }
        for each in study.clauses
    ]
    otherwise = study.otherwise and as_spelled(cases, OUTCOME, study.otherwise)
    return clauses + ([{"when": [], "outcome": otherwise}] if otherwise else [])


def listed_clauses(votes: Cases, otherwise: str) -> list[Clause]:
    """Where every case went one way, and the operator says that their list is complete."""
    when = [
        {"field": name, "in": sorted(map(str, set(column) - {None}))}
        for name, column in votes.fields.items()
        if name not in votes.numeric and any(column)
    ]
    if not when:
        return []
    return [
        {"when": when, "outcome": votes.columns[OUTCOME][0]},
        {"when": [], "outcome": otherwise},
    ]


def as_spelled(cases: Cases, name: str, value: str) -> str:
    """The operator's word for a value, as the cases spell it."""
    spellings = {plain(each): str(each) for each in set(cases.columns[name]) - {None}}
    return (spellings | cases.aliases.get(name, {})).get(plain(value), value)


def _conditions(
    cases: Cases, stated: str, test: Bounds | tuple[str, ...] | str | bool
) -> list[Condition]:
    name = next((each for each in cases.fields if plain(each) == plain(stated)), None)
    if name is None:
        raise StudyError(f"a clause tests {stated!r}, which is not one of its fields")
    if isinstance(test, Bounds) != (name in cases.numeric):
        kind = "numbers, so give it bounds" if name in cases.numeric else "no numbers to bound"
        raise StudyError(f"a clause tests {name!r}, which holds {kind}")
    if isinstance(test, Bounds):
        return [{"field": name, k: n} for k, n in test.model_dump(exclude_none=True).items()]
    if isinstance(test, bool):
        test = spell_truth(test, set(map(plain, set(cases.columns[name]))))
    values = [test] if isinstance(test, str) else test
    return [{"field": name, "in": sorted({as_spelled(cases, name, each) for each in values})}]
