"""How one system did on one case, and the measures that need no chat model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from distill.evaluate.cases import Case
from distill.evaluate.details import missing
from distill.evaluate.systems import System
from distill.memory import Memory, Source
from distill.text.tokens import count_tokens

TOP_MESSAGES = 10
MEASURES = ("recall", "quoted", "needed", "score", "tool_use", "passed")


@dataclass
class Outcome:
    case: Case
    context: str
    measures: dict[str, float] = field(default_factory=dict)
    """From 0 to 1. A measure that the case gives no means to take is left out."""
    faults: list[str] = field(default_factory=list)
    """Why it did not get full marks."""
    transcript: list[dict[str, Any]] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return count_tokens(self.context)

    @property
    def failed(self) -> bool:
        return self.measures.get("passed") == 0

    def to_dict(self) -> dict[str, Any]:
        asked = self.case.model_dump(include={"id", "level", "tag", "user", "question"})
        percents = {name: round(100 * value, 1) for name, value in self.measures.items()}
        found = {"faults": self.faults, "context": self.context, "transcript": self.transcript}
        return asked | {"measures": percents} | found


def measure_retrieval(system: System, case: Case, budget: int) -> Outcome:
    """A case passes if the context holds all that is needed or, with no such list, all evidence."""
    context = system.context(case, case.query, budget)
    outcome = Outcome(case, context.text)
    measures = outcome.measures
    if case.evidence:
        # A long message is several passages, and a card may cite several messages.
        best = _messages(system.search(case, 4 * TOP_MESSAGES))[:TOP_MESSAGES]
        unquoted = unfound(case.evidence, _messages(context.memories))
        measures["recall"] = 1 - len(unfound(case.evidence, best)) / len(case.evidence)
        measures["quoted"] = 1 - len(unquoted) / len(case.evidence)
        if not case.needed:
            measures["passed"] = float(not unquoted)
            outcome.faults += [f"the context does not quote {each}" for each in unquoted]
    if case.needed:
        lacking = missing(context.text, case.needed)
        measures["needed"] = 1 - len(lacking) / len(case.needed)
        measures["passed"] = float(not lacking)
        outcome.faults += [f'the context lacks "{each}"' for each in lacking]
    return outcome


def unfound(evidence: Iterable[str], messages: Iterable[Source]) -> list[str]:
    known = {name for message in messages for name in names_of(message)}
    return [each for each in evidence if each not in known]


def names_of(message: Source) -> tuple[str, str]:
    """The two ways in which a case can name a message."""
    return str(message.message_id), f"{message.conversation_id}/{message.message_id}"


def _messages(memories: Iterable[Memory]) -> list[Source]:
    """The messages that these quote, in order. A summary cites far more than it shows."""
    quoting = (each for each in memories if each.kind not in ("conversation", "topic", "community"))
    sources = (source for each in quoting for source in each.sources if source.quote)
    return list(dict.fromkeys(Source(each.conversation_id, each.message_id) for each in sources))
