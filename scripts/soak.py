"""Kill runs at random moments while a reader searches, and compare with an undisturbed run.

python -m scripts.soak --kills 50
"""

import argparse
import json
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.logs import assistant_conversation
from distill import Snapshot
from distill.publish.shelf import Shelf

USERS = 5
GROWN_KINDS = ("topic", "community")
"""These depend on earlier runs, and need only cover the same leaves."""
SETTINGS = "[run]\nwave_messages = 20\n[retention]\nsnapshots = 2\ngrace_hours = 0\n"


@dataclass
class Outcome:
    kills: Counter[str] = field(default_factory=Counter)
    searches: int = 0
    faults: list[str] = field(default_factory=list)


def soak(folder: Path, kills: int, seed: int = 0) -> Outcome:
    rng, outcome, stop = random.Random(seed), Outcome(), threading.Event()
    logs, shaken, calm = folder / "logs", folder / "shaken", folder / "calm"
    for each in (logs, shaken, calm):
        each.mkdir()
    (shaken / "distill.toml").write_text(SETTINGS)
    _add_night(logs, 0, seed)
    _finish(shaken, logs, outcome)
    _add_night(logs, 1, seed)
    duration_s = _finish(shaken, logs, outcome)
    reader = threading.Thread(target=_search, args=(shaken, stop, outcome))
    reader.start()
    try:
        for night in range(2, 2 + 3 * kills):  # some runs end before their signal comes
            if outcome.kills.total() == kills:
                break
            _add_night(logs, night, seed)
            sign = rng.choice([signal.SIGKILL] * 4 + [signal.SIGINT])
            _interrupt(shaken, logs, rng.uniform(0.1, 1.3) * duration_s, sign, outcome)
        _finish(shaken, logs, outcome)
    finally:
        stop.set()
        reader.join()
    _finish(calm, logs, outcome)
    if lasting_memories(shaken) != lasting_memories(calm):
        outcome.faults.append("The memories differ from those of an undisturbed run.")
    if subprocess.run(_command("verify", shaken), capture_output=True, check=False).returncode:
        outcome.faults.append("The final snapshot fails its audit.")
    return outcome


def lasting_memories(workspace: Path, users: tuple[str, ...] = ()) -> dict[str, object]:
    """All that must be the same by any road: each memory, and the leaves that topics cover."""
    snapshot = Snapshot.open(workspace / "indexes")
    lasting: dict[str, object] = {}
    for user in (None, *(users or (f"u{n}" for n in range(USERS)))):
        memories = snapshot.memories(user, history=True)
        lasting |= {m.id: m.to_dict() for m in memories if m.kind not in GROWN_KINDS}
        lowest = [m for m in memories if m.kind == "topic" and m.data["level"] == 1]
        leaves = {(s.conversation_id, s.message_id) for m in lowest for s in m.sources}
        lasting[f"leaves of {user}"] = leaves
    return lasting


def _add_night(logs: Path, night: int, seed: int) -> None:
    talks = [assistant_conversation(2 * night + n, seed, (2 * night + n) % USERS) for n in range(2)]
    (logs / f"{night}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in talks))


def _command(name: str, workspace: Path, *paths: Path) -> list[str]:
    return [sys.executable, "-m", "distill", name, *map(str, paths), "-w", str(workspace)]


def _finish(workspace: Path, logs: Path, outcome: Outcome) -> float:
    started = time.monotonic()
    done = subprocess.run(_command("run", workspace, logs), capture_output=True, check=False)
    if done.returncode:
        outcome.faults.append(f"A run failed: {done.stderr.decode()[-500:]}")
    return time.monotonic() - started


def _interrupt(
    workspace: Path, logs: Path, after_s: float, sign: signal.Signals, outcome: Outcome
) -> None:
    command = _command("run", workspace, logs)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        try:
            _, errors = run.communicate(timeout=after_s)
            if run.returncode:
                outcome.faults.append(f"A resumed run failed: {errors.decode()[-500:]}")
        except subprocess.TimeoutExpired:
            run.send_signal(sign)
            run.communicate()
            outcome.kills[sign.name] += 1
    shelf = Shelf(workspace / "indexes")
    if any(map(shelf.damaged_files, shelf.manifest().parts.values())):
        outcome.faults.append(f"{sign.name} left the live snapshot damaged.")


def _search(workspace: Path, stop: threading.Event, outcome: Outcome) -> None:
    snapshot = Snapshot.open(workspace / "indexes", refresh_s=0.1)
    while not stop.wait(0.05):
        user = f"u{outcome.searches % 2}"  # both are in the first snapshot
        outcome.searches += 1
        try:
            hits = snapshot.search("What did I order?", user=user, kinds=["passage"])
            if not hits or any(hit.user != user for hit in hits):
                outcome.faults.append("A search gave nothing, or another user's memory.")
        except Exception as error:
            outcome.faults.append(f"A search failed: {error!r}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as scratch:
        result = soak(Path(scratch), **vars(parser.parse_args()))
    print(f"{dict(result.kills)} sent, {result.searches} searches, {len(result.faults)} faults")
    sys.exit("\n".join(result.faults) or None)
