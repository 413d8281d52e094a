"""Run the nightly flow on the sample logs, then ask what it published three questions.

Beside each answer stands plain top-k retrieval over the raw messages, with the same encoder.
"""

import json
import os
import sys
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from distill import Snapshot
from distill.config.loading import load_settings
from distill.models.encoders import EncoderSpec
from distill.models.encoders.loading import load_encoder
from distill.wording import printable
from distill.workspace import Workspace

ROOT = Path(__file__).resolve().parent.parent
TOP_K = 5
QUESTIONS = (
    (None, "What is the ratio of black cats to white cats?"),
    (None, "I am a nurse. Can I get the Xfinity discount?"),
    ("maya", "What should I check before my trip?"),
)


def run_flow() -> None:
    # With no server named, Prefect starts a private one for the length of this process.
    os.environ.setdefault("PREFECT_HOME", str(ROOT / "data" / "prefect"))
    os.environ.setdefault("PREFECT_LOGGING_LEVEL", "WARNING")
    os.environ.setdefault("PREFECT_SERVER_LOGGING_LEVEL", "CRITICAL")
    from flows.nightly import nightly

    print("Running the nightly flow on data/samples…", file=sys.stderr)
    ended = nightly(workspace=str(ROOT), return_state=True)
    if not ended.is_completed():
        sys.exit(f"The flow did not complete. {ended.message}")
    print(ended.message, file=sys.stderr)


def plain_top_k(user: str | None, question: str) -> list[str]:
    """The raw messages nearest to the question: one user's, or everybody's."""
    files = sorted((ROOT / "data" / "samples").glob("*.jsonl"))
    logs = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    texts = [
        message["content"]
        for log in logs
        if user in (None, log["user_id"])
        for message in log["messages"]
        if message["role"] in ("user", "assistant") and message["content"]
    ]
    settings = load_settings(Workspace(ROOT)).encoder
    encoder = load_encoder(EncoderSpec.resolve(**settings.model_dump()))
    scores = encoder.encode(texts, "document") @ encoder.encode([question], "query")[0]
    return [texts[row] for row in (-scores).argsort()[:TOP_K]]


def distilled(snapshot: Snapshot, user: str | None, question: str) -> list[str]:
    """The top hit, or for a known user the context that their agent would be given."""
    if user is None:
        return [f"[{hit.kind}] {hit.text}" for hit in snapshot.search(question, k=1)]
    return [snapshot.context(question, user=user, budget=300).text]


def main() -> None:
    run_flow()
    snapshot = Snapshot.open(ROOT / "indexes")
    console = Console()
    console.width = min(120, console.width) if console.is_terminal else 120
    for user, question in QUESTIONS:
        title = f"{user} asks: {question}" if user else question
        table = Table(title=title, title_style="bold", title_justify="left", expand=True)
        table.add_column("distill", ratio=1)
        table.add_column(f"plain top-{TOP_K} retrieval", ratio=1)
        ours = "\n".join(distilled(snapshot, user, question))
        theirs = "\n".join(f"- {text}" for text in plain_top_k(user, question))
        table.add_row(Text(printable(ours)), Text(printable(theirs)))
        console.print("", table)


if __name__ == "__main__":
    main()
