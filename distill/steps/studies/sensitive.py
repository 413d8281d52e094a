"""Values that touch a sensitive subject, and that too few users share to be published."""

from dataclasses import replace

from distill.conditions import Value, plain
from distill.steps.studies.cases import Cases
from distill.text.english.field_names import is_sensitive
from distill.text.english.tiers import tiers_of


def is_sensitive_field(cases: Cases, name: str) -> bool:
    """Of users' shared cases only. A table is the operator's, and a user may know their own."""
    declared = cases.study.columns.get(name)
    asked = declared.question if declared else None
    return _is_shared(cases) and (is_sensitive(name) or bool(asked and tiers_of(asked)))


def private_values(cases: Cases, name: str, min_users: int) -> set[str]:
    if name in cases.numeric or not _is_shared(cases):
        return set()
    values = set(map(str, set(cases.columns[name]) - {None}))
    rare = values - cases.common_values(name, range(len(cases)), min_users)
    return rare if is_sensitive_field(cases, name) else set(filter(tiers_of, rare))


def pooled(cases: Cases, min_users: int, instead: str | None) -> Cases:
    """With `instead` in the place of each private value of a field, in any spelling."""
    columns, aliases = dict(cases.columns), dict(cases.aliases)
    for name in cases.fields:
        if private := private_values(cases, name, min_users):
            column: list[Value] = [instead if each in private else each for each in columns[name]]
            spellings = aliases.get(name, {}) | {plain(each): each for each in private}
            aliases[name] = {a: v for a, v in spellings.items() if v not in private}
            aliases[name] |= {a: instead for a, v in spellings.items() if v in private and instead}
            columns[name] = column
    return replace(cases, columns=columns, aliases=aliases)


def _is_shared(cases: Cases) -> bool:
    return not (cases.study.table or cases.owner)
