"""What the operator has decided about shared strategies."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from distill.journal import Entry
from distill.memory import Memory

APPROVE, BLOCK, RELEASE = ACTIONS = ("approve_strategy", "block_strategy", "release_strategy")
_PROSE = ("title", "when", "advice")
_LISTS = ("tools", "errors")


def wording_of(memory: Memory) -> dict[str, Any]:
    """What an approval covers. The figures may go on changing."""
    keys = (*_PROSE, *_LISTS, "error")
    return {"text": memory.text} | {key: memory.data[key] for key in keys if key in memory.data}


@dataclass
class Decisions:
    approved: dict[str, dict[str, Any]] = field(default_factory=dict)
    blocked: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, journal: Sequence[Entry]) -> "Decisions":
        decisions = cls()
        for entry in journal:
            strategy = str(entry.target.get("strategy"))
            decisions.blocked.discard(strategy)
            if entry.action == BLOCK:
                decisions.blocked.add(strategy)
            elif entry.action == APPROVE and _is_wording(entry.value):
                decisions.approved[strategy] = entry.value
        return decisions

    def as_approved(self, memory: Memory) -> Memory | None:
        """The strategy in the words that were last approved, if any were."""
        if (wording := self.approved.get(memory.id)) is None:
            return None
        figures = {key: each for key, each in memory.data.items() if key not in wording_of(memory)}
        words = {key: each for key, each in wording.items() if key != "text"}
        return replace(memory, text=wording["text"], data=figures | words)


def _is_wording(value: dict[str, Any]) -> bool:
    """Anybody may write to the inbox."""
    lists = [value.get("tools"), value.get("errors", [])]
    if value.keys() - {"text", "error", *_PROSE, *_LISTS} or {*map(type, lists)} != {list}:
        return False
    texts = [*map(value.get, ("text", *_PROSE)), value.get("error", "")]
    return all(
        isinstance(each, str) for each in [*texts, *value["tools"], *value.get("errors", [])]
    )
