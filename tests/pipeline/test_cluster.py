"""A real Dask scheduler with two worker processes, on loopback."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client

from benchmarks.logs import assistant_conversation
from distill.analysts.choosing import Limits
from distill.pipeline.run import Request, run
from distill.publish.shelf import Shelf
from distill.workspace import Workspace
from scripts.soak import lasting_memories
from tests.mock_openai import MockOpenAI
from tests.support import distil, free_port, running, wait_until, write_log

DASK = Path(sys.executable).with_name("dask")
USERS = tuple(f"u{n}" for n in range(8))
LOGS = [assistant_conversation(n, user=n % 8) for n in range(16)]
ZONE = '[logs]\ntimezone = "Pacific/Auckland"\n'  # so that offsets must reach the workers too


@pytest.fixture(scope="module")
def cluster():
    port, local = free_port(), ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0")
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.enter_context(running(DASK, "scheduler", "--port", port, "--no-dashboard", *local))
        worker = (DASK, "worker", address, "--nthreads", 1, "--no-nanny", "--no-dashboard", *local)
        workers = [stack.enter_context(running(*worker)) for _ in range(2)]
        client = stack.enter_context(Client(address, timeout=120, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield f'[run]\nscheduler = "{address}"\n', client, workers


def test_a_cap_holds_across_workers_and_no_job_is_paid_for_twice(tmp_path, cluster):
    settings, _, _ = cluster
    request = Request((str(write_log(tmp_path / "log.jsonl", LOGS)),), limits=Limits(max_calls=5))
    with MockOpenAI() as server:
        (tmp_path / "distill.toml").write_text(settings + server.settings())
        assert run(Workspace(tmp_path), request).paused and len(server.chats) == 5
        assert not run(Workspace(tmp_path), Request()).paused
        jobs = [repr(job) for chat in server.chats for job in chat.jobs]
        assert len(server.chats) > 5 and len(jobs) == len(set(jobs))


def test_the_memories_are_those_of_one_machine_even_if_a_worker_is_killed(tmp_path, cluster):
    settings, client, workers = cluster
    with ThreadPoolExecutor(1) as background:
        spread = background.submit(distil, tmp_path / "many", LOGS, settings + ZONE)
        wait_until(lambda: spread.done() or all(client.processing().values()))
        assert not spread.done(), spread.result()
        workers[0].kill()
        spread.result()
    distil(tmp_path / "one", LOGS, ZONE)
    assert lasting_memories(tmp_path / "many", USERS) == lasting_memories(tmp_path / "one", USERS)
    many, one = (Shelf(tmp_path / name / "indexes").manifest() for name in ("many", "one"))
    assert all(many.parts[slot] == one.parts[slot] for slot in map(one.slot_of, USERS))
