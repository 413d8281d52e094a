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
from distill.wording import listed, spell_number

CORRECT = "correct_case"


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
        if entry.action == CORRECT:
            study, conversation = (str(entry.target.get(k)) for k in ("study", "conversation_id"))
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
    names, entries = {plain(name): name for name in study.columns}, []
    for given, value in values.items():
        if (name := names.get(plain(given))) is None:
            known = listed(list(study.columns), "and")
            raise UsageError(f"Study {study.name!r} has no field {given!r:.80}. It has {known}.")
        checked = _checked(name, study.columns[name], value) if value else None
        entries.append(Entry(CORRECT, user, target | {"field": name}, {"value": checked}))
    return entries


def _checked(name: str, declared: StudyField, value: str) -> str:
    if declared.type == "number":
        if (number := read_number(value, unit_of(name, declared))) is None:
            raise UsageError(f"{name!r} is a number, and {value!r:.80} is none in its unit.")
        return spell_number(number)
    spelling = declared_spellings(declared).get(plain(value))
    if declared.values and spelling is None:
        raise UsageError(f"{name!r} may be {listed(declared.values)}, not {value!r:.80}.")
    return spelling or value
