"""How well runs are judged, and how often a retrieved strategy warns of a real error.

    python -m benchmarks.strategies judge LOG [--runs N] [--workspace DIR]
    python -m benchmarks.strategies retrieval LOG [--runs N]

LOG is a native log of agent runs with their outcomes, and for retrieval with their tasks.
"""

import json
import random
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

import click
import numpy as np
from sklearn.metrics import roc_auc_score

from distill import Snapshot
from distill.analysts.analyst import Analyst, Pending
from distill.analysts.jobs.judge_run import Judgement, JudgeRun
from distill.config import Settings
from distill.conversation import Conversation
from distill.ingest.run import ingest
from distill.memory import Memory
from distill.model_names import STRONG_ENTAILMENT_MODEL
from distill.models.entailment import entail
from distill.pipeline.order import all_steps
from distill.pipeline.run import Request, run, take_workspace
from distill.steps.strategies.reading.digest import digest
from distill.steps.strategies.reading.exchanges import exchanges_of
from distill.steps.strategies.runs import Run
from distill.store.conversations import keys_of, load_conversations, user_logs
from distill.store.warehouse import Warehouse
from distill.text.tool_use.error_templates import error_words
from distill.text.tool_use.tool_names import role_of
from distill.workspace import Workspace

SEED = 0
RESAMPLES = 1000
Case = tuple[Conversation, Run]


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("log", type=click.Path(exists=True, path_type=Path))
@click.option("--runs", type=click.IntRange(min=4), help="Judge a seeded sample of this size.")
@click.option("--workspace", type=Path, help="Whose analyst judges. Default: the local one.")
@click.option("--candidates", is_flag=True, help="Also try keyless judges that are not shipped.")
def judge(log: Path, runs: int | None, workspace: Path | None, candidates: bool) -> None:
    """Agreement with the true outcomes, which the judge does not see."""
    cases = read_cases(log, runs)
    truth = [each.succeeded for _, each in cases]
    hidden = [replace(each, outcome=None, metadata={}) for each, _ in cases]
    with (
        tempfile.TemporaryDirectory() as scratch,
        take_workspace(Workspace(workspace or Path(scratch)), Request(), create=True) as held,
    ):
        replies = ask(held.session.tools.analyst, [JudgeRun(each.user, each) for each in hidden])
    scores: dict[str, list[float]] = {"length alone": [-len(each.messages) for each in hidden]}
    scores["analyst"] = [each.chance for each in replies]
    scores |= candidate_scores(cases) if candidates else {}
    print(f"{len(cases)} runs, of which {sum(truth)} succeeded")
    for name, each in scores.items():
        low, high = lead_interval(truth, each, scores["length alone"])
        auc = roc_auc_score(truth, each)
        print(f"{name:24} AUC {auc:.2f}, lead over length {low:+.2f} to {high:+.2f} (95%)")
    said = [(each.outcome, won) for each, won in zip(replies, truth, strict=True)]
    agreed = [(outcome == "success") == won for outcome, won in said if outcome != "unknown"]
    print(f"The analyst gave {len(agreed)} verdicts, of which {sum(agreed)} were right.")


def ask(analyst: Analyst, jobs: Sequence[JudgeRun]) -> list[Judgement]:
    analyst.step = "runs"
    analyst.start()
    while True:
        try:
            replies = analyst.ask(jobs)
        except Pending:
            if not analyst.flush():
                raise click.ClickException(str(analyst.finish())) from None
        else:
            return [each or Judgement(reason="The job failed.", chance=50) for each in replies]


def candidate_scores(cases: Sequence[Case]) -> dict[str, list[float]]:
    """What small models and plain rules can tell of success, in any domain."""

    def closing(role: str, claim: str) -> list[float]:
        said = [[m.content for m in each.dialogue if m.role == role] for each, _ in cases]
        pairs = [(each[-1][:600] if each else "", claim) for each in said]
        return [verdict.entailment for verdict in entail(pairs, STRONG_ENTAILMENT_MODEL)]

    return {
        "no tool error": [-len(each.mistakes) for _, each in cases],
        "no error left standing": [-sum(not m.recovered for m in r.mistakes) for _, r in cases],
        "fewest changes made": [
            -sum(role_of(call.tool) == "action" for call in each.calls) for _, each in cases
        ],
        "user ends satisfied": closing("user", "The customer is satisfied."),
        "agent says it is done": closing("assistant", "The request was completed."),
    }


def lead_interval(
    truth: Sequence[bool], scores: Sequence[float], baseline: Sequence[float]
) -> tuple[float, float]:
    """A paired bootstrap of the gap in AUC."""
    table = np.array([truth, scores, baseline], dtype=float)
    draws = np.random.default_rng(SEED).integers(len(truth), size=(RESAMPLES, len(truth)))
    gaps = []
    for won, ours, theirs in (table[:, rows] for rows in draws):
        if 0 < won.sum() < len(won):
            wins = [np.sign(x[won == 1, None] - x[None, won == 0]).mean() for x in (ours, theirs)]
            gaps.append((wins[0] - wins[1]) / 2)
    low, high = np.percentile(gaps, [2.5, 97.5])
    return float(low), float(high)


@main.command()
@click.argument("log", type=click.Path(exists=True, path_type=Path))
@click.option("--runs", type=click.IntRange(min=4), help="Use a seeded sample of this size.")
def retrieval(log: Path, runs: int | None) -> None:
    """For each run that made an error: does the top strategy from the other tasks warn of it?"""
    cases = read_cases(log, runs)
    tasks = [each.task or each.conversation for _, each in cases]
    erring = [(task, case) for task, case in zip(tasks, cases, strict=True) if case[1].mistakes]
    marks = []
    for unseen in sorted({task for task, _ in erring}):
        seen = [case[0] for task, case in zip(tasks, cases, strict=True) if task != unseen]
        with tempfile.TemporaryDirectory() as folder:
            snapshot = learn(Path(folder), seen)
            marks += [marks_for(snapshot, *case) for task, case in erring if task == unseen]
    print(f"{len(marks)} of {len(cases)} runs made an error")
    totals = sum(map(Counter, marks), Counter())
    for name in marks[0] if marks else ():
        print(f"{name:32} {100 * totals[name] / len(marks):.0f}%")


def marks_for(snapshot: Snapshot, conversation: Conversation, digested: Run) -> dict[str, float]:
    made = {error_words(mistake.error) for mistake in digested.mistakes}

    def warns(memories: Sequence[Memory]) -> float:
        """The chance that one of these, drawn at random, warns of an error that was made."""
        named = [[m.data.get("error", ""), *m.data.get("errors", ())] for m in memories]
        return mean([not made.isdisjoint(map(error_words, filter(None, n))) for n in named] or [0])

    bank = snapshot.memories(kinds=["strategy"])
    warnings = [each for each in bank if "error" in each.data]
    request = next((m.content for m in conversation.dialogue if m.role == "user"), "")
    hits = snapshot.search(request, kinds=["strategy"], k=1)
    return {
        "top strategy": warns(hits),
        "random strategy": warns(bank),
        "commonest error": warns(sorted(warnings, key=lambda m: -m.data["users"])[:1]),
        "any strategy in the bank": float(warns(bank) > 0),
    }


def learn(folder: Path, conversations: Sequence[Conversation]) -> Snapshot:
    log = folder / "log.jsonl"
    log.write_text("".join(json.dumps(each.to_native()) + "\n" for each in conversations))
    others = [step.name for step in all_steps() if step.name not in ("runs", "strategies")]
    (folder / "distill.toml").write_text(f"[run]\nskip = {json.dumps(others)}\n")
    run(Workspace(folder), Request((str(log),)))
    return Snapshot.open(folder / "indexes")


def read_cases(log: Path, size: int | None) -> list[Case]:
    """The log's runs that have a recorded outcome, as distill stores and digests them."""
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        with Warehouse.open(workspace.warehouse) as warehouse:
            ingest(workspace, warehouse, Settings(), [str(log)])
            users = [each.user for each in user_logs(warehouse)]
            stored = load_conversations(warehouse, keys_of(warehouse, users))
    stored.sort(key=lambda each: (each.id, each.user))
    cases = [(each, digest(each, exchanges_of(each), (), Settings().strategies)) for each in stored]
    cases = [case for case in cases if case[1].outcome != "unknown"]
    return random.Random(SEED).sample(cases, size) if size and size < len(cases) else cases


if __name__ == "__main__":
    main()
