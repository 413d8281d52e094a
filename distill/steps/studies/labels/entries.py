"""Labels, as entries of the journal and as lines of a file."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from distill.config.studies import Study
from distill.conversation import Conversation
from distill.errors import UsageError
from distill.journal import Entry
from distill.steps.studies.labels.sampling import Draw, Key
from distill.steps.studies.reading.corrections import LABEL, checked_values

PERSON = "a person"
_KEYS = {"user", "id", "is_case", "values", "study", "by", "messages"}


class Label(NamedTuple):
    is_case: bool
    values: Mapping[str, str | None]
    """A field that is left out was not labelled, and None is unknown."""
    by: str = PERSON
    draw: Draw | None = None
    """None for a conversation that somebody picked, which teaches but measures nothing."""


def labels_in(journal: Sequence[Entry], study: Study) -> dict[Key, Label]:
    """In the order in which they were first given. Those that no longer fit the study are not."""
    labels: dict[Key, Label] = {}
    for entry in journal:
        if entry.action == LABEL and entry.user and entry.target.get("study") == study.name:
            key = entry.user, str(entry.target.get("conversation_id"))
            try:
                label = _label(study, entry.value)
                draw = entry.value.get("draw") and Draw(*map(float, entry.value["draw"]))
            except (UsageError, TypeError, ValueError):  # anybody may write to the inbox
                continue
            earlier = labels[key].draw if key in labels else None
            labels[key] = label._replace(draw=earlier or (draw if draw and min(draw) > 0 else None))
    return labels


def cases_among(labels: Mapping[Key, Label]) -> int:
    return sum(each.is_case for each in labels.values())


def label_entry(study: Study, conversation: Conversation, label: Label) -> Entry:
    """It names the messages, so that it goes when any part of one is erased."""
    messages = [each.id for each in conversation.messages]
    target = {"study": study.name, "conversation_id": conversation.id, "messages": messages}
    return Entry(LABEL, conversation.user, target, label._asdict())


def parse_label(study: Study, record: object, by: str) -> tuple[Key, Label]:
    """From one line of a file. Raises UsageError with the cause."""
    if not isinstance(record, dict):
        raise UsageError("It is not a JSON object.")
    if unknown := sorted(record.keys() - _KEYS):
        raise UsageError(f"{unknown[0]!r:.60} is no key of a label. A field goes under `values`.")
    if record.get("study", study.name) != study.name:
        raise UsageError(f"It is for the study {record['study']!r:.80}, not {study.name!r}.")
    if not all(type(record.get(key)) in (str, int) for key in ("user", "id")):
        raise UsageError("It needs a `user` and an `id`.")
    return (str(record["user"]), str(record["id"])), _label(study, {"by": by} | record, True)


def _label(study: Study, record: Mapping[str, Any], is_new: bool = False) -> Label:
    is_case, values = record.get("is_case"), record.get("values") or {}
    if not isinstance(is_case, bool):
        raise UsageError("`is_case` must be true or false.")
    if not (is_case or study.about):
        raise UsageError(f"Study {study.name!r} has no `about`, so every conversation is a case.")
    if not isinstance(values, dict) or any(isinstance(v, dict | list) for v in values.values()):
        raise UsageError("`values` must give each field one value, or null.")
    if not is_case and any(each is not None for each in values.values()):
        raise UsageError("A conversation that is no case has no values.")
    given = {name: each for name, each in values.items() if is_new or name in study.columns}
    by = " ".join(str(record.get("by") or PERSON).split())[:60]
    return Label(is_case, checked_values(study, given) if is_case else {}, by)
