"""Where the values in an agent's calls came from."""

from collections import defaultdict
from collections.abc import Iterator

from distill.conversation import Message
from distill.steps.strategies.reading.exchanges import Exchange
from distill.text.keys import words_of
from distill.text.stretch import Voice
from distill.text.tool_use.error_templates import PLACEHOLDER
from distill.text.tool_use.references import fields_in, reference, tokens_in
from distill.text.tool_use.tool_names import role_of
from distill.text.voices import read_message

MAX_READ_CHARACTERS = 100_000
MAX_FIELDS = 300
PERSON = ""
"""The source of what a user, a system prompt, a harness or the metadata gave."""


class Provenance:
    """What has been seen so far in a run. Feed it the messages in order."""

    def __init__(self) -> None:
        self.first_shown: dict[str, str] = {}
        self.looked_up: dict[str, set[str]] = defaultdict(set)
        self.fields: dict[str, dict[str, None]] = defaultdict(dict)
        """The fields of each tool's replies."""
        self.read_all = True

    def hear(self, text: str, source: str = PERSON) -> None:
        self.read_all &= len(text) <= MAX_READ_CHARACTERS
        for token in tokens_in(text[:MAX_READ_CHARACTERS].replace("\\n", " ").casefold()):
            self.first_shown.setdefault(token, source)

    def see(self, message: Message, answered: Exchange | None) -> None:
        """A value that the agent was shown is no guess, whoever's words it stood in."""
        if answered:
            reply = read_message(message)
            self._see_reply(answered, reply.own)
            for each in reply.stretches:
                if each.voice in (Voice.NOTE, Voice.ECHO):
                    self.hear(each.text)
        elif message.role in ("user", "system"):
            self.hear(message.content)  # as the agent saw it: "__init__.py" is not bold

    def _see_reply(self, exchange: Exchange, text: str) -> None:
        if not exchange.went_through or role_of(exchange.tool) == "thought":
            return
        for _, value in _references(exchange):
            # A reply that repeats the call's own value is not where the value came from.
            self.first_shown.setdefault(value, PERSON)
            if role_of(exchange.tool) == "lookup":
                self.looked_up[value].add(exchange.tool)
        self.hear(text, exchange.tool)
        fields = self.fields[exchange.tool]
        if len(fields) < MAX_FIELDS:
            found = fields_in(text[:MAX_READ_CHARACTERS])
            fields.update(dict.fromkeys(found[:MAX_FIELDS]))

    def sources(self, exchange: Exchange) -> dict[str, list[str]]:
        found = defaultdict(set)
        for name, value in _references(exchange):
            found[name].add(self.first_shown.get(value, PERSON))
        return {name: sorted(tools - {PERSON}) for name, tools in found.items()}

    def invented(self, exchange: Exchange) -> list[str]:
        unseen = {name for name, value in _references(exchange) if value not in self.first_shown}
        return sorted(unseen) if self.read_all else []

    def inspected(self, exchange: Exchange) -> dict[str, list[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for name, value in _references(exchange):
            found[name].update(self.looked_up.get(value, ()))
        return {name: sorted(tools) for name, tools in found.items() if tools}

    def overlooked(self, exchange: Exchange, error: str) -> list[tuple[str, str]]:
        """Fields that hold what the error speaks of, in the look-ups that the call built on."""
        own = [exchange.tool, *exchange.arguments, *(name for name, _ in exchange.leaves)]
        words = _stems(error) - _stems(" ".join(own))
        used = [*self.sources(exchange).values(), *self.inspected(exchange).values()]
        return [
            (tool, field)
            for tool in sorted({tool for tools in used for tool in tools})
            if role_of(tool) == "lookup"
            for field in self.fields[tool]
            if _stems(words_of(field)[-1]) & words
        ]


def suspects(exchange: Exchange, error: str) -> dict[str, str]:
    """The arguments that an error echoes, else those whose value or else name it mentions."""
    words, named = words_of(PLACEHOLDER.sub(" ", error)), list(_references(exchange))
    echoed = {name: "" for name, _ in named if f"<{name}>" in error}
    by_value = {
        name: " ".join(shared)
        for name, value in named
        if (shared := [word for word in words_of(value) if word in words and len(word) > 3])
    }
    return echoed or by_value or {name: "" for name, _ in named if _stems(name) & _stems(error)}


def _references(exchange: Exchange) -> Iterator[tuple[str, str]]:
    return ((name, named) for name, value in exchange.leaves if (named := reference(value)))


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words_of(text) if len(word) > 3}
