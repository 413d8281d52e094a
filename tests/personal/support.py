"""Running the personal steps on one user's conversations, without a warehouse."""

from datetime import datetime
from pathlib import Path

from benchmarks.consolidation import MemoryLedger
from distill.analysts.local.analyst import LocalAnalyst
from distill.config import Settings
from distill.config.personal import PersonalSettings
from distill.conversation import Conversation, Message
from distill.models.embedder import Embedder
from distill.steps.personal import STEPS
from distill.steps.step import History, StepResult, Tools
from distill.workspace import Workspace


def talk(day, *turns):
    """The turns alternate between user and assistant, unless given as (role, name, text)."""
    messages = []
    for n, turn in enumerate(turns):
        plain = ("assistant" if n % 2 else "user", None, turn)
        role, name, text = plain if isinstance(turn, str) else turn
        messages.append(Message(f"m{n + 1}", role, text, name))
    at = datetime.fromisoformat(f"{day}T10:00:00Z") if day else None
    return Conversation(f"{day}-{messages[0].content[:12]}", "ada", messages, at)


class Known:
    """What the steps make of some conversations."""

    def __init__(self, *conversations, journal=(), analyst=None, **settings):
        ledger, chosen = MemoryLedger(), Settings(personal=PersonalSettings(**settings))
        analyst = (analyst or LocalAnalyst)(ledger)
        tools = Tools(Workspace(Path()), chosen, analyst, Embedder(chosen.encoder, ledger))
        self.results = {}
        in_order = sorted(conversations, key=lambda each: each.order)
        history = History("ada", in_order, self.results, StepResult(), list(journal))
        for step in STEPS:
            self.results[step.name] = step.distil(history, tools)
        assert not analyst.failed
        self.memories = [each for result in self.results.values() for each in result.memories]

    def find(self, *parts, kind="card", status="active"):
        return [
            each
            for each in self.memories
            if (each.kind, each.status) == (kind, status)
            and all(part.lower() in each.text.lower() for part in parts)
        ]

    def one(self, *parts, **which):
        found = self.find(*parts, **which)
        assert len(found) == 1, [(each.kind, each.status, each.text) for each in self.memories]
        return found[0]

    def mentions(self, word):
        return [each.text for each in self.memories if word.lower() in each.text.lower()]


def said(*turns):
    return Known(talk("2025-03-12", *turns))
