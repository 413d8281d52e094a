"""A small workspace whose chat model and encoder are both the mock server."""

import json
import re
from collections import Counter

import duckdb
from click.testing import CliRunner

from distill import Snapshot
from distill.analysts.choosing import Limits
from distill.cli import cli
from distill.pipeline.run import Request, run
from distill.workspace import Workspace
from tests.support import chat, only_steps, write_log

KEY = "sk-test-3f9a1c77e0b24d58"
INSTRUMENTS = {"ana": "theremin", "bo": "bassoon", "cy": "dulcimer"}
MAX_RUNS = 20


def talk(user, instrument):
    """Long enough to be worth a summary."""
    return chat(
        f"{user}-1",
        user,
        f"I play the {instrument}. Lately the neighbours complain whenever I practise in the "
        "evening, and I would like to keep the peace without giving up my daily hour. The flat is "
        "old, with bare floorboards and thin doors, and the landlord will not allow any building "
        "work. Headphones are no help, because the sound does not come from a loudspeaker.",
        f"A {instrument} carries through walls. Thick curtains and a rug will soak up much of the "
        "sound, and you could agree on fixed hours with the people next door. A full bookcase "
        "against the shared wall helps more than foam does, and a strip of rubber under the door "
        "closes the worst gap. Failing that, schools often rent out a room after lessons.",
    )


class Desk:
    def __init__(self, folder, server):
        self.folder, self.workspace, self.server = folder, Workspace(folder), server
        self.log = write_log(folder / "log.jsonl", [talk(*each) for each in INSTRUMENTS.items()])
        server.answers |= {"read_cards": self.read_cards, "summarise_conversation": self.summarise}
        self.configure()

    @staticmethod
    def read_cards(payload):
        quote = re.search(r"I play the (\w+)", json.dumps(payload))
        claim = {"message": 1, "quote": quote[0], "text": f"The user plays the {quote[1]}."}
        claim |= {
            "kind": "fact",
            "subject": "life.activity",
            "key": "plays",
            "value": quote[1],
        }
        return {"occasion": "noise", "legible": True, "claims": [claim]}

    @staticmethod
    def summarise(payload):
        said = re.search(r"play the \w+", json.dumps(payload))[0]
        return {"title": "Noise", "sentences": [{"text": f"They {said}.", "cites": [1]}]}

    def configure(self, toml="", encoder="", run="", **chat):
        """`toml`, `encoder` and `run` are further lines for [chat] and for those tables."""
        settings = self.steps_and_encoder(encoder, run) + self.server.settings(**chat) + toml
        self.workspace.settings_file.write_text(settings)

    def steps_and_encoder(self, encoder="", run="", steps=("summaries", "cards")):
        return (
            f'{only_steps(*steps)}{run}\n[encoder]\nbackend = "openai"\n'
            f'model = "vectors"\nbase_url = "{self.server.url}"\n{encoder}\n'
        )

    def run(self, limits=None):
        return run(self.workspace, Request((str(self.log),), limits=limits or Limits()))

    def run_to_the_end(self, limits=None):
        """The report of each run, with every batch answered between two."""
        reports = [self.run(limits)]
        while reports[-1].paused:
            assert len(reports) < MAX_RUNS, reports[-1].paused
            self.answer_batches()
            reports.append(self.run(limits))
        return reports

    def answer_batches(self):
        self.server.end_batches()
        self.server.answer_files(self.folder)

    def command(self, *arguments):
        line = [*map(str, arguments), "-w", str(self.folder)]
        return CliRunner().invoke(cli, line, catch_exceptions=False)

    def cards(self, user):
        return [
            card.text for card in Snapshot.open(self.workspace.indexes).memories(user, ["card"])
        ]

    def times_asked(self):
        """How often the same job reached the server, for all jobs."""
        jobs = Counter(json.dumps(job) for chat in self.server.chats for job in chat.jobs)
        return set(jobs.values())

    def files_that_hold(self, phrase):
        """With the warehouse's tables, which may be compressed on disk."""
        files = [p for p in self.folder.rglob("*") if p.is_file() and p.name != "log.jsonl"]
        with duckdb.connect(self.workspace.warehouse, read_only=True) as db:
            tables = [name for (name,) in db.execute("SHOW TABLES").fetchall()]
            holding = [t for t in tables if phrase in str(db.execute(f"FROM {t}").fetchall())]
        return holding + [path for path in files if phrase.encode() in path.read_bytes()]
