"""A conversation written out as a script, "Customer: …" and "Agent: …", in a cell or a file."""

import re
from collections import Counter
from collections.abc import Mapping

from distill.conversation import Role
from distill.ingest.exclusion import is_note
from distill.records.fields import Record
from distill.records.rejects import Unreadable

_TIME = r"\d[\d:/.TZ+ -]{2,30}(?: ?[AaPp][Mm])?"
_TURN = re.compile(
    rf"[ \t]*(?:[\[(](?P<at>{_TIME})[\])]|(?P<bare_at>{_TIME}) )?[ \t-]*\**"
    r"(?P<speaker>[^\W\d][^:：\n\d]{0,40}?(?: ?\d{1,12})?)"
    rf"(?: ?[\[(](?P<later_at>{_TIME})[\])])?\**[:：](?!//)\**[ \t]*"
)
_BREAK = re.compile(r"\r\n?|<br\s*/?>", re.IGNORECASE)
_ASIDE = re.compile(r"[()\[\]]")
MAX_SPEAKER_WORDS = 4


def is_script(text: str, roles: Mapping[str, Role]) -> bool:
    found = _TURN.match(text.lstrip("\ufeff \t\r\n")[:200])
    return bool(found and _role_of(found["speaker"], roles))


def turns_in(text: str, roles: Mapping[str, Role]) -> list[Record]:
    """A label that is no speaker, such as "Order number:", is a part of the turn above it."""
    turns: list[Record] = []
    strangers: Counter[str] = Counter()
    for line in _lines(text, roles):
        found = _TURN.match(line)
        if found and (role := _role_of(found["speaker"], roles)):
            at = found["at"] or found["bare_at"] or found["later_at"] or ""
            turn = {"role": role, "content": line[found.end() :]}
            turns.append(turn | {"created_at": at} if len(re.findall(r"[-/.]", at)) > 1 else turn)
        elif turns:
            turns[-1]["content"] += f"\n{line}"
            strangers.update([found["speaker"]] if found else [])
        elif found:
            raise Unreadable("unknown_role")
    # Somebody who is named only by their name must not be heard as the speaker before them.
    is_monologue = len({each["role"] for each in turns} & {"user", "assistant"}) < 2
    if any(count > 1 or is_monologue for count in strangers.values()):
        raise Unreadable("unknown_role")
    if not turns and text.strip():
        raise Unreadable("bad_message")
    return [each | {"content": each["content"].strip()} for each in turns]


def _lines(text: str, roles: Mapping[str, Role]) -> list[str]:
    text = _BREAK.sub("\n", text).strip("\ufeff \t\n")
    if "\n" in text:
        return text.split("\n")
    names = "|".join([*map(re.escape, roles), "(?:internal|private) note"])
    return re.split(rf"(?i)(?:\s*\|\s*|(?<=[.!?])\s+)(?=(?:{names}):)", text)


def _role_of(speaker: str, roles: Mapping[str, Role]) -> str | None:
    """For "Agent", "Agent Sam", "Visitor 4417" and "Sam (internal note)" alike."""
    label = speaker.strip().casefold()
    if role := roles.get(label):
        return role
    parts = [each.strip() for each in _ASIDE.split(label)]
    if label != "note" and any(map(is_note, parts)):  # anybody may write "Note: …"
        return "note"
    first, *name = speaker.split()
    is_titled = len(name) < MAX_SPEAKER_WORDS and not any(each[0].islower() for each in name)
    titles = [*parts[1:], *([first.casefold()] if is_titled else [])]
    return next((roles[each] for each in titles if roles.get(each) in ("user", "assistant")), None)
