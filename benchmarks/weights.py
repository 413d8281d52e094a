"""Fit the weights of the search's signals to questions with known evidence.

python -m benchmarks.weights --set INDEXES QUESTIONS [WEIGHT] --set …

QUESTIONS is a JSON list of {"user", "text", "evidence": [message ids]}, and WEIGHT says how much a
set counts (1 by default). The fit sees only the users whose id has an even CRC-32, and the others
check it. The result is for `WEIGHTS` in distill/serve/search/relevance.py.
"""

import argparse
import json
import statistics
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from distill import Snapshot
from distill.serve.now import users_now
from distill.serve.query import Filter
from distill.serve.search.ranking import read_query
from distill.serve.search.relevance import WEIGHTS, signals

NAMES = list(WEIGHTS)
SET_BY_HAND = ("identifier", "reply_asked", "entity_type")
"""Too few labelled questions have these."""
MEANING = ("meaning", "nearby_meaning", "conversation_meaning")
"""Their sum is kept, since the reader's margins are on that scale."""
RIVALS = 400
PLACES = 5
"""Evidence costs little while fewer than about this many passages outscore it."""
SHRINKAGE = 2e-3


@dataclass
class Question:
    signals: np.ndarray
    """A row for each candidate passage, and a column for each of `NAMES`."""
    messages: np.ndarray
    evidence: set[str]
    held_out: bool

    def recall(self, weights: np.ndarray) -> float:
        top = list(dict.fromkeys(self.messages[np.argsort(-self.signals @ weights)]))[:10]
        return len(self.evidence.intersection(top)) / min(len(self.evidence), 10)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--set", nargs="+", action="append", required=True)
    given = parser.parse_args().set
    if any(len(each) not in (2, 3) for each in given):
        parser.error("--set takes INDEXES, QUESTIONS and perhaps a WEIGHT")
    sets = [list(read(indexes, Path(file))) for indexes, file, *_ in given]
    shares = [float(each[2]) if each[2:] else 1 for each in given]
    fitting = [[q for q in questions if not q.held_out] for questions in sets]
    if not any(fitting):
        parser.error("no question with evidence is of a user whose id has an even CRC-32")
    fitted = fit(
        [
            (question, share / len(questions))
            for questions, share in zip(fitting, shares, strict=True)
            for question in questions
        ]
    )
    print(json.dumps(dict(zip(NAMES, fitted.round(3).tolist(), strict=True)), indent=4))
    for (_, file, *_), questions in zip(given, sets, strict=True):
        for half, held_out in (("fitted", False), ("held out", True)):
            if own := [each for each in questions if each.held_out == held_out]:
                before, after = (
                    statistics.mean(each.recall(weights) for each in own)
                    for weights in (np.array([*WEIGHTS.values()]), fitted)
                )
                print(f"{file}, {len(own)} {half}: {before:.1%} now, {after:.1%} with these")


def read(indexes: str, file: Path) -> Iterator[Question]:
    """Each question's signals, for its evidence and for the passages that compete with it."""
    release = Snapshot.open(indexes)._follower.answer(lambda release: release)

    @cache
    def message_ids(user: str) -> np.ndarray:
        own = release.collection(user)
        return np.array([each.sources[0].message_id for each in own.memories(own.turns.passages)])

    for asked in json.loads(file.read_bytes()):
        user, evidence = asked["user"], asked["evidence"]
        if not evidence or (own := release.collection(user)) is None:
            continue
        query = read_query(release, asked["text"], users_now(None, own.latest))
        found = signals(own, query, Filter().mask(own))
        table = np.stack([found[name] for name in NAMES], axis=1)[own.turns.passages]
        kept = np.isin(message_ids(user), evidence)
        kept[np.argsort(-table @ [*WEIGHTS.values()])[:RIVALS]] = True
        held_out = zlib.crc32(user.encode()) % 2 == 1
        yield Question(table[kept], message_ids(user)[kept], set(evidence), held_out)


def fit(weighted: list[tuple[Question, float]]) -> np.ndarray:
    """Minimise a smooth count of the passages that outscore each message of evidence."""
    free = np.array([name not in SET_BY_HAND for name in NAMES])
    table = np.concatenate([q.signals[:, free] for q, _ in weighted]).astype(float)
    spread = table.std(axis=0) + 1e-3
    table /= spread
    question = np.repeat(np.arange(len(weighted)), [len(q.messages) for q, _ in weighted])
    worth = np.concatenate([share * _targets(q) for q, share in weighted])
    wanted = np.flatnonzero(worth)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(table @ weights)
        rivals = np.bincount(question, odds * (worth == 0)) + 1e-12
        ahead = rivals[question[wanted]] / odds[wanted] / PLACES
        pull = worth[wanted] * ahead / (1 + ahead)
        slope = odds * (np.bincount(question[wanted], pull, len(weighted)) / rivals)[question]
        slope[wanted] = -pull
        value = worth[wanted] @ np.log1p(ahead) + SHRINKAGE * weights @ weights
        return value, slope @ table + 2 * SHRINKAGE * weights

    weights = np.array([*WEIGHTS.values()])
    found = np.zeros_like(weights)
    found[free] = minimize(loss, np.zeros(free.sum()), jac=True, method="L-BFGS-B").x / spread
    meaning = np.isin(NAMES, MEANING)
    return np.where(free, found * weights[meaning].sum() / found[meaning].sum(), weights)


def _targets(question: Question) -> np.ndarray:
    """Each message of evidence is stood for by its piece that is nearest in meaning."""
    targets, meaning = np.zeros(len(question.messages)), question.signals[:, NAMES.index("meaning")]
    for message in question.evidence:
        if len(pieces := np.flatnonzero(question.messages == message)):
            targets[pieces[meaning[pieces].argmax()]] = 1 / len(question.evidence)
    return targets


if __name__ == "__main__":
    main()
