"""A toy job, and the chat analyst driven as the pipeline drives it, without the pipeline."""

import tomllib
from dataclasses import dataclass, field, replace

from pydantic import BaseModel

from distill.analysts.analyst import Pending
from distill.analysts.choosing import Limits, choose_analyst
from distill.analysts.jobs.job import Job
from distill.config import Settings
from distill.workspace import Workspace


class Echoed(BaseModel):
    lines: list[str] = []
    remark: str | None = None


@dataclass(frozen=True)
class Echo(Job[Echoed]):
    name = "echo"
    reply_type = Echoed

    lines: tuple[str, ...]

    def payload(self):
        return {"lines": list(self.lines)}

    def answer_locally(self):
        return Echoed(lines=list(self.lines))

    def split(self):
        half = len(self.lines) // 2
        halves = self.lines[:half], self.lines[half:]
        return [replace(self, lines=each) for each in halves] if half else ()

    def merge(self, replies):
        return Echoed(lines=[line for reply in replies for line in reply.lines])


def echoes(users=1, each=1):
    return [Echo(f"u{u}", (f"line {n} of u{u}",)) for u in range(users) for n in range(each)]


@dataclass
class MemoryLedger:
    entries: dict = field(default_factory=dict)

    def get(self, owners):
        return {key: self.entries[key] for key in owners if key in self.entries}

    def put(self, key, owner, job, value):
        assert key not in self.entries, "the stored ledger would hold this twice"
        self.entries[key] = value

    def flush(self):
        pass


@dataclass
class Outcome:
    replies: list | None
    """None if the run paused."""
    paused: str | None
    analyst: object

    def echoed(self, jobs):
        return [reply and tuple(reply.lines) for reply in self.replies] == [j.lines for j in jobs]


class Bench:
    def __init__(self, folder, server):
        self.workspace, self.server, self.ledger = Workspace(folder), server, MemoryLedger()
        self.workspace.prompts.mkdir()
        (self.workspace.prompts / "echo.md").write_text("Repeat the lines.")
        server.answers["echo"] = server.answers[None] = lambda payload: payload

    def run(self, jobs, toml="", limits=None, **chat):
        settings = Settings.model_validate(tomllib.loads(self.server.settings(**chat) + toml))
        analyst = choose_analyst(self.workspace, settings, self.ledger, limits or Limits())
        analyst.step = "echoes"
        analyst.start()
        while True:
            try:
                return Outcome(analyst.ask(jobs), analyst.finish(), analyst)
            except Pending:
                if not analyst.flush():
                    return Outcome(None, analyst.finish(), analyst)
