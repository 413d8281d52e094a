import random

import pytest

from benchmarks.logs import assistant_conversation
from scripts.soak import lasting_memories, soak
from tests.support import chat, distil

USERS = ("u0", "u1", "u2", "mover")
LOGS = [assistant_conversation(n, user=n % 3) for n in range(9)] + [
    chat("m1", "mover", "I live in Tartu.", at="2024-02-01T10:00:00Z"),
    chat("m2", "mover", "I moved, so I live in Quito now.", at="2025-02-01T10:00:00Z"),
]


@pytest.fixture(scope="module")
def in_one_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("one-run")
    distil(folder, LOGS)
    return lasting_memories(folder, USERS)


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_split_and_repeated_logs_give_the_same_memories(tmp_path, in_one_run, seed):
    rng = random.Random(seed)
    cut_short = [each | {"messages": each["messages"][:1]} for each in rng.sample(LOGS, 3)]
    arrivals = LOGS + rng.sample(LOGS, 3) + cut_short
    rng.shuffle(arrivals)
    first, second = sorted(rng.sample(range(1, len(arrivals)), 2))
    for night in (arrivals[:first], arrivals[first:second], arrivals[second:]):
        distil(tmp_path, night, f"[run]\nwave_messages = {rng.choice([1, 30, 1000])}")
    assert lasting_memories(tmp_path, USERS) == in_one_run


def test_killed_runs_lose_nothing_and_no_search_fails(tmp_path):
    outcome = soak(tmp_path, kills=4)
    assert outcome.faults == []
    assert outcome.kills.total() == 4 and outcome.searches > 0
