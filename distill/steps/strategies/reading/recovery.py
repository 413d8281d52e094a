"""What an agent did after a tool error, and whether that got it past."""

from collections.abc import Sequence
from typing import Any

from distill.steps.strategies.reading.exchanges import Exchange, leaves_of
from distill.text.tool_use.errors import rejects_choice, rejects_reference
from distill.text.tool_use.references import new_shape, reference
from distill.text.tool_use.shell import without_program
from distill.text.tool_use.tool_names import REMARKS, objects_of, role_of

MAX_CALLS_AHEAD = 30


def recovery_of(
    failures: Sequence[Exchange], later: Sequence[Exchange], user_turns: Sequence[int]
) -> dict[str, Any]:
    """The fields of a Mistake that tell its sequel. `later` follows the last of the failures."""
    failed = failures[-1]
    later = later[:MAX_CALLS_AHEAD]
    retries = [each for each in later if each.tool == failed.tool and _same_aim(failed, each)]
    if not any(each.went_through for each in retries):
        return {"instead": next((each.tool for each in later if _stands_in(failed, each)), None)}
    retry = next(each for each in retries if each.reply)
    between = [each for each in later if each.position < retry.position and each.went_through]
    changed = _changed(failed, retry)
    return {
        "recovered": True,
        "changed": changed,
        "added": [name for name in changed if name in retry.arguments.keys() - failed.arguments],
        "removed": [name for name in changed if name in failed.arguments.keys() - retry.arguments],
        "between": sorted({e.tool for e in between if role_of(e.tool) in ("lookup", "action")}),
        "asked": any(failures[0].position < turn < retry.position for turn in user_turns),
        "reshaped": _reshaped(failed, retry, changed),
    }


def _subject(exchange: Exchange) -> str | None:
    """What a call is about: tools take it as their first argument."""
    first = next(iter(exchange.arguments.values()), None)
    return reference(str(first)) if isinstance(first, str | int) else None


def _same_aim(failed: Exchange, retry: Exchange) -> bool:
    """A call about something else is no retry, unless naming the thing was the trouble."""
    subject = _subject(failed)
    error = failed.error or ""
    if subject is None or rejects_reference(error):
        return True
    if subject in error.casefold() and rejects_choice(error):
        return True
    if subject in {reference(value) for _, value in retry.leaves}:
        return True
    # The same amount on another card is a retry; the same reason for another order is not.
    rest = list(failed.arguments.items())[1:]
    is_same = all(retry.arguments.get(name) == value for name, value in rest)
    return is_same and any(isinstance(v, int | float) and not isinstance(v, bool) for _, v in rest)


def _stands_in(failed: Exchange, other: Exchange) -> bool:
    role = role_of(failed.tool)
    if not other.went_through or other.tool == failed.tool or role_of(other.tool) != role:
        return False
    if without_program(other.tool) == without_program(failed.tool):
        return bool(_operands(failed)) and _operands(failed) == _operands(other)
    if role == "action":
        return _subject(failed) is not None and _subject(failed) == _subject(other)
    return bool(objects_of(failed.tool) & objects_of(other.tool))


def _operands(command: Exchange) -> list[str]:
    return [word for _, value in command.leaves[:1] for word in value.split()[1:]]


def _changed(failed: Exchange, retry: Exchange) -> list[str]:
    """The arguments that differ. Where one field of a list's records does, that field."""
    changed = []
    for name in sorted(failed.arguments.keys() | retry.arguments.keys()):
        old, new = failed.arguments.get(name), retry.arguments.get(name)
        if old != new and name not in REMARKS:
            fields = {field for field, _ in {*leaves_of(name, old)} ^ {*leaves_of(name, new)}}
            changed.append(fields.pop() if len(fields) == 1 else name)
    return changed


def _reshaped(failed: Exchange, retry: Exchange, changed: Sequence[str]) -> dict[str, str]:
    """Values that kept their letters and digits, and changed their punctuation, case or order."""
    old, new = dict(failed.leaves), dict(retry.leaves)
    shapes = {name: new_shape(old.get(name, ""), new.get(name, "")) for name in changed}
    return {name: shape for name, shape in shapes.items() if shape}
