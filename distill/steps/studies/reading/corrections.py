"""The operator's corrections of cases, as entries of the journal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from distill.analysts.jobs.read_case import unit_of
from distill.conditions import plain
from distill.config.studies import Study, StudyField
from distill.errors import UsageError
from distill.journal import Entry
from distill.steps.studies.columns import declared_spellings
from distill.text.amounts import read_number
from distill.text.english.agreement import spell_truth
from distill.wording import listed, spell_number

CORRECT, LABEL = "correct_case", "label_case"


@dataclass
class Correction:
    is_case: bool | None = None
    """None leaves it to the analyst."""
    values: dict[str, str | None] = field(default_factory=dict)


Corrections = dict[tuple[str, str | None, str], Correction]
"""By study, user and conversation."""


def corrections_in(journal: Sequence[Entry]) -> Corrections:
    found: Corrections = {}
    for entry in journal:
        study, conversation = (str(entry.target.get(k)) for k in ("study", "conversation_id"))
        if entry.action == LABEL:  # which replaces what was said of the conversation before
            found.pop((study, entry.user, conversation), None)
        elif entry.action == CORRECT:
            correction = found.setdefault((study, entry.user, conversation), Correction())
            if name := entry.target.get("field"):
                value = entry.value.get("value")
                correction.values[str(name)] = None if value is None else str(value)
            # Whoever gives a conversation a value takes it for a case.
            correction.is_case = bool(entry.value.get("is_case", True))
    return found


def correction_entries(
    study: Study, user: str, conversation: str, values: Mapping[str, str], is_case: bool | None
) -> list[Entry]:
    """Checked now, while the operator is there to be told."""
    target = {"study": study.name, "conversation_id": conversation}
    if not values:
        return [Entry(CORRECT, user, target, {"is_case": is_case})]
    if is_case is False:
        raise UsageError("An excluded conversation has no values to set.")
    checked = checked_values(study, values).items()
    return [Entry(CORRECT, user, target | {"field": name}, {"value": v}) for name, v in checked]


def checked_values(study: Study, values: Mapping[str, object]) -> dict[str, str | None]:
    """Names and values as the study spells them. An empty value is unknown."""
    names, checked = {plain(name): name for name in study.columns}, {}
    for given, value in values.items():
        if (name := names.get(plain(given))) is None:
            known = listed(list(study.columns), "and")
            raise UsageError(f"Study {study.name!r} has no field {given!r:.80}. It has {known}.")
        declared = study.columns[name]
        if isinstance(value, bool):
            value = spell_truth(value, set(map(plain, declared.values)))
        text = "" if value is None else " ".join(str(value).split())
        checked[name] = _checked(name, declared, text) if text else None
    return checked


def _checked(name: str, declared: StudyField, value: str) -> str:
    if declared.type == "number":
        if (number := read_number(value, unit_of(name, declared))) is None:
            raise UsageError(f"{name!r} is a number, and {value!r:.80} is none in its unit.")
        return spell_number(number)
    spelling = declared_spellings(declared).get(plain(value))
    if declared.values and spelling is None:
        raise UsageError(f"{name!r} may be {listed(declared.values)}, not {value!r:.80}.")
    return spelling or value
