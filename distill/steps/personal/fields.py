"""Filing claims under an app's own fields. An analyst proposes, and code types and checks."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from distill.analysts.jobs.file_claims import FileClaims, Filing, Statement
from distill.analysts.jobs.read_cards import OUTDATING
from distill.analysts.jobs.reconcile import Relation
from distill.config.card_schema import CardField
from distill.memory import memory_id
from distill.steps.personal.checking import THE_USER, CheckedClaim, Filed, by_conversation
from distill.steps.personal.reconciling import Relations
from distill.steps.step import StepResult, Tools
from distill.text.amounts import find_quantities, read_number, unit_in
from distill.text.english.words import stems
from distill.text.values import Values, read_values
from distill.wording import label

CATEGORY = "fields"
EARLIER_VALUES = 12
"""A new value is linked to so many, so that it still replaces one if the last is retracted."""


def filed(
    user: str, found: Sequence[CheckedClaim], tools: Tools, result: StepResult
) -> list[CheckedClaim]:
    """The same claims, with their fields. One that gives several values becomes one for each."""
    fields = tools.settings.personal.card_schema.fields
    current = [each for each in found if each.founds_a_card and each.claim.change != "past"]
    groups = by_conversation(current) if fields else []
    jobs = [FileClaims(user, fields, dict(enumerate(map(_shown, group)))) for group in groups]
    given = defaultdict[str, list[Filed]](list)
    for group, reply in zip(groups, tools.analyst.ask(jobs), strict=True):
        for filing in reply.filings if reply else ():
            if not (0 <= filing.statement < len(group) and filing.field in fields):
                result.dropped["filing_not_asked_for"] += 1
            elif checked := _checked(filing, fields[filing.field], group[filing.statement]):
                given[group[filing.statement].id].append(checked)
            else:
                result.dropped["value_does_not_fit_field"] += 1
    return [part for each in found for part in _parts(each, given[each.id], fields)]


def typed(value: str, field: CardField, told: Values) -> str | float | None:
    """A value in its field's type, or None. A date must be one that the sentence tells."""
    value = " ".join(value.split())
    if field.type == "date":
        return value if any(str(p.first) == str(p.last) == value for p in told.periods) else None
    if field.type == "number":
        number = read_number(value, unit_in(field.description))
        return int(number) if number is not None and number.is_integer() else number
    if field.values:
        return next((each for each in field.values if each.casefold() == value.casefold()), None)
    return value or None


def refiled(name: str, field: CardField, value: str | None, told: Values) -> Filed | None:
    """A corrected card's value: the one given, or the only number, date or listed one in it."""
    if value and field.type == "date":
        told = read_values(value, None)[1]
    if field.type == "date":
        offered = told.dates
    elif field.values and not value:
        offered = [each for each in field.values if stems(each) and stems(each) <= told.stems]
    else:
        offered = [value or (told.said if field.type == "number" else "")]
    result = typed(offered[0], field, told) if len(offered) == 1 else None
    return None if result is None else Filed(name, result)


def with_field_relations(
    found: Sequence[CheckedClaim], judged: Relations, fields: Mapping[str, CardField]
) -> Relations:
    """Between two filed claims the schema decides, and not the analyst."""
    relations = dict(judged)
    latest = defaultdict[tuple[str, str], dict[object, int]](dict)
    for position, new in enumerate(found):
        if not new.filed:
            continue
        field, earlier = fields[new.filed.field], latest[new.speaker, new.filed.field]
        links = [
            (old, relation)
            for old, relation in judged.get(position, ())
            if not found[old].filed or _is_a_switch(new, found[old], relation, field)
        ]
        if (repeated := earlier.pop(new.filed.identity, None)) is not None:
            links.append((repeated, "same"))
        if not field.many:
            links += [(old, "replaces") for old in list(earlier.values())[-EARLIER_VALUES:]]
        relations[position], earlier[new.filed.identity] = links, position
    return relations


def _is_a_switch(new: CheckedClaim, old: CheckedClaim, judged: Relation, field: CardField) -> bool:
    """One of many values ends only where the speaker announces that another takes its place."""
    assert new.filed and old.filed
    is_rival = new.filed.field == old.filed.field and new.filed.identity != old.filed.identity
    is_announced = new.claim.change in OUTDATING and new.span != old.span
    return field.many and is_rival and is_announced and judged == "replaces"


def _shown(each: CheckedClaim) -> Statement:
    speaker = each.person if each.is_own and each.person != THE_USER else None
    return Statement(each.text, each.values, each.claim.value, speaker)


def _checked(filing: Filing, field: CardField, claim: CheckedClaim) -> Filed | None:
    value, said = typed(filing.value, field, claim.values), claim.values.said
    if field.type == "number":
        unit = unit_in(field.description)
        is_told = value in [each.converted(unit) for each in find_quantities(said)]
    else:
        is_told = bool(field.values) or str(value).casefold() in claim.text.casefold()
    return Filed(filing.field, value) if value is not None and is_told else None


def _parts(
    claim: CheckedClaim, given: Sequence[Filed], fields: Mapping[str, CardField]
) -> list[CheckedClaim]:
    distinct = {each.identity: each for each in given}.values()
    counts = Counter(each.field for each in distinct)
    clear = [each for each in distinct if fields[each.field].many or counts[each.field] == 1]
    if len(clear) < 2:
        return [replace(claim, filed=clear[0]) if clear else claim]
    # Each value will be superseded on its own day, so none may keep the sentence that has all.
    return [_part(claim, each, fields[each.field]) for each in clear]


def _part(whole: CheckedClaim, value: Filed, field: CardField) -> CheckedClaim:
    whose = "The user" if whole.person == THE_USER else whole.person
    unit = unit_in(field.description) if field.type == "number" else None
    shown = f"{value.value} {unit}" if unit else str(value.value)
    text, values = read_values(f"{whose}'s {label(value.field)}: {shown}.", None)
    return replace(
        whole,
        id=memory_id("card", None, whole.id, value.identity),
        claim=whole.claim.model_copy(update={"key": value.field, "value": shown}),
        text=text,
        values=values,
        filed=value,
    )
