"""People's decisions as entries for the inbox, checked while the operator is there to be told."""

from collections.abc import Mapping

from distill.errors import UsageError
from distill.journal import Entry
from distill.memory import CORRECTABLE, Memory
from distill.steps.personal.checking import MAX_TEXT_CHARACTERS
from distill.steps.studies.reading.corrections import correction_entries
from distill.tables.studies import StoredStudy


def rule_entry(study: StoredStudy, action: str) -> Entry:
    """`action` is approve, pin, block or release."""
    name, record = study.name, study.record
    rule = record["waiting"] if action == "approve" else record["rule"]
    if action == "approve" and rule is None:
        raise UsageError(f"No rule of {name!r} waits for approval.")
    if action == "approve" and record["state"] == "held back":
        raise UsageError(f"The rule of {name!r} is misread. Label more, or lower `min_accuracy`.")
    if action == "pin" and not (rule and rule["clauses"]):
        raise UsageError(f"No rule of {name!r} is served, so there is none to pin.")
    value = {"clauses": rule["clauses"]} if action in ("approve", "pin") else {}
    return Entry(f"{action}_rule", study.owner, {"study": name}, value)


def case_entries(
    study: StoredStudy,
    user: str,
    conversation: str,
    values: Mapping[str, str],
    is_case: bool | None,
) -> list[Entry]:
    require_conversations(study)
    return correction_entries(study.definition, user, conversation, values, is_case)


def require_conversations(study: StoredStudy) -> None:
    if table := study.definition.table:
        raise UsageError(f"The cases of {study.name!r} are rows of {table}. Correct it there.")


def memory_entry(memory: Memory, changes: Mapping[str, str]) -> Entry:
    """With no changes, it is retracted."""
    if any(len(said) > MAX_TEXT_CHARACTERS for said in changes.values()):
        raise UsageError(f"A memory is one sentence, of {MAX_TEXT_CHARACTERS} characters at most.")
    if memory.kind not in CORRECTABLE:
        raise UsageError(
            f"{memory.id} is a {memory.kind}. Only cards, preferences, events and insights can be "
            "corrected; `distill forget` erases the rest."
        )
    target = {"memory": memory.id, **memory.data.get("anchor", {})}
    return Entry("correct" if changes else "retract", memory.user, target, dict(changes))
