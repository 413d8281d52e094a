"""Noticing a file that gives no dialogue, or one side of it: the usual sign of a misread."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from distill.conversation import Message


class VoicesHeard:
    def __init__(self) -> None:
        self._roles: dict[str, Counter[str]] = defaultdict(Counter)
        self._accounted_for: set[str] = set()

    def hear(self, file: str, messages: Iterable[Message] = ()) -> None:
        roles = self._roles[file]
        if roles["assistant"] and roles["user"]:
            return
        for message in messages:
            if message.is_dialogue or message.tool_calls:
                roles[message.role] += 1
                if message.role == "user" and message.name:  # named people may talk to each other
                    self.excuse(file)

    def excuse(self, file: str) -> None:
        """Its silence has a known cause, such as rejects, which are reported on their own."""
        self._accounted_for.add(file)

    def doubts(self, completing: set[str]) -> list[tuple[str, str]]:
        """Each such file, and what it gives. Those `completing` add to others' conversations."""
        found = []
        for file in sorted(self._roles.keys() - self._accounted_for):
            asked, answered = (self._roles[file][role] for role in ("user", "assistant"))
            if not (asked or answered or file in completing):
                found.append((file, "no dialogue"))
            elif answered and not asked:
                found.append((file, "only the assistant's side"))
            elif asked > 1 and not answered:  # a lone question may be waiting for its answer
                found.append((file, "only the user's side"))
        return found
