"""Root summaries against summaries that people wrote."""

import json
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

import click
from rouge_score.rouge_scorer import RougeScorer

from distill import Snapshot
from distill.pipeline.run import Request, run
from distill.serve.relations import roots
from distill.text.english.concepts import tidy_sentences
from distill.workspace import Workspace
from tests.support import only_steps

MEASURES = ("rouge1", "rouge2", "rougeL")
RANDOM_DRAWS = 20


@click.command()
@click.argument("log", type=click.Path(exists=True))
@click.argument("references", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(path_type=Path), help="Keep it, or use its settings.")
def rouge(log: str, references: Path, workspace: Path | None) -> None:
    """ROUGE F1 of each user's root, beside opening and random sentences of the same length.

    REFERENCES is JSON: {user: {"general": [summary, ...]}}.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = Workspace(workspace or Path(scratch))
        if not folder.settings_file.exists():
            folder.settings_file.parent.mkdir(parents=True, exist_ok=True)
            folder.settings_file.write_text(only_steps("summaries", "topics"))
        if run(folder, Request((log,))).paused:
            raise click.ClickException("The run is waiting for answers. Run this again after them.")
        snapshot, scorer = Snapshot.open(folder.indexes), RougeScorer(MEASURES, use_stemmer=True)
        scores = defaultdict(list)
        for user, written in json.loads(references.read_bytes()).items():
            for name, texts in _contenders(snapshot, user).items():
                scores[name] += [scorer.score_multi(written["general"], text) for text in texts]
    print(f"{'':22}" + "".join(f"{measure:>8}" for measure in MEASURES))
    for name, each in scores.items():
        means = (100 * mean(score[measure].fmeasure for score in each) for measure in MEASURES)
        print(f"{name:22}" + "".join(f"{value:8.1f}" for value in means))


def _contenders(snapshot: Snapshot, user: str) -> dict[str, list[str]]:
    """The baselines are tidied as the summaries are, and are tried with speakers' names too."""
    memories = snapshot.memories(user)
    (root,) = roots(memories)
    passages = [each for each in memories if each.kind == "passage"]
    said = [(p.data["speaker"], sentence) for p in passages for sentence in tidy_sentences(p.text)]
    words, rng = len(root.text.split()), random.Random(0)
    found = {
        "root": [root.text],
        "conversation summary": [each.text for each in memories if each.kind == "conversation"],
    }
    for name, form in (("sentences", "{1}"), ("with speakers", "{0}: {1}")):
        texts = [form.format(*each) for each in said]
        draws = (rng.sample(texts, len(texts)) for _ in range(RANDOM_DRAWS))
        found[f"opening {name}"] = [_first(texts, words)]
        found[f"random {name}"] = [_first(draw, words) for draw in draws]
    return found


def _first(sentences: Iterable[str], words: int) -> str:
    return " ".join(" ".join(sentences).split()[:words])
