"""Time the operator's tables, and the opening of each view of `distill console` in Chromium.

python -m benchmarks.console --conversations 100000

A user has ten conversations. The warehouse is generated, and the real writer makes the tables. With
--workspace, what was generated is kept and used again.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.console import generated
from benchmarks.console.generated import USER
from distill.console.addresses import Addresses
from distill.pipeline.run import Request, take_workspace
from distill.pipeline.tabulating import open_tables
from distill.tables.writer import write_tables
from distill.workspace import Workspace

OPENINGS = 3


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--conversations", type=int, default=10_000)
    parser.add_argument("--workspace", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(arguments.workspace or Path(scratch))
        if not workspace.tables.exists():
            _generate(workspace, arguments.conversations)
        _time_views(workspace)


def _generate(workspace: Workspace, conversations: int) -> None:
    workspace.root.mkdir(parents=True, exist_ok=True)
    workspace.settings_file.write_text(generated.SETTINGS)
    with take_workspace(workspace, Request(), create=True) as held:
        generated.fill(held, conversations)
        generated.publish(held)
        for night in ("first run", "night that changes 1% of users"):
            before, started = _files(workspace), time.perf_counter()
            write_tables(workspace, held.warehouse, held.settings.privacy.min_users)
            seconds, after = time.perf_counter() - started, _files(workspace)
            written, total = (sum(size for *_, size in each) for each in (after - before, after))
            print(f"{night}: {written / 1e6:.1f} MB ({written / total:.1%}) in {seconds:.1f} s")
            generated.change_one_percent(held.warehouse)


def _files(workspace: Workspace) -> set[tuple[Path, int, int]]:
    files = (path for path in workspace.tables.rglob("*") if path.is_file())
    return {(path, path.stat().st_mtime_ns, path.stat().st_size) for path in files}


def _views(workspace: Workspace) -> dict[str, str]:
    to, study = Addresses(workspace.console_key).to, "refunds"
    with open_tables(workspace) as tables:
        for table in ("users", "conversations", "messages", "memories", "cases", "topics"):
            print(f"{tables.rows(f'SELECT count(*) FROM {table}')[0][0]:,} {table}")
        [(card, talk)] = tables.rows(
            "SELECT memory_id, conversation_id FROM sources "
            "WHERE user_id = ? AND memory_id LIKE 'card%' LIMIT 1",
            USER,
        )
        [(leaf, root)] = tables.rows("SELECT arg_min(id, level), arg_max(id, level) FROM topics")
    return {
        "baseline: an empty form": to("playground"),
        "users": to("users"),
        "users by part of an id": to("users", words="er-123"),
        "users by a common word": to("users", words="the"),
        "a user": to("user", user=USER),
        "a card": to("memory", user=USER, memory=card),
        "a conversation": to("conversation", user=USER, id=talk, study=study),
        "studies": to("studies"),
        "a study": to("study", study=study),
        "a bar's cases": to("cases", study=study, field="plan", value="gold"),
        "a clause's cases": to("cases", study=study, clause=1),
        "labelling": to("sample", study=study, key=[USER, talk]),
        "the map": to("topics"),
        "a topic": to("topic", id=leaf),
        "the root topic": to("topic", id=root),
        "a context": to("playground", user=USER, query="What did I plan for my trip?"),
        "runs": to("runs"),
    }


def _time_views(workspace: Workspace) -> None:
    views = _views(workspace)
    command = [sys.executable, "-m", "distill", "console", "--port", "0", "--json", "-w"]
    with (
        subprocess.Popen([*command, workspace.root], stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stdout
            said = "".join(takewhile(lambda line: line != "}\n", server.stdout))
            assert said, "The console did not start."
            url = json.loads(said + "}")["url"]
            started = time.perf_counter()
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"{url}/topics")
            page.wait_for_selector(".explorer", timeout=300_000)
            print(f"the map is drawn {time.perf_counter() - started:.1f} s after the start")
            for name, address in views.items():
                before = _processor_s(server.pid)
                times = [_open(page, url + address) for _ in range(OPENINGS)]
                used = (_processor_s(server.pid) - before) / OPENINGS
                print(
                    f"{name:26}first {times[0]:.2f} s, median {statistics.median(times):.2f} s; "
                    f"processor: server {used[0]:.2f} s, browser {used[1]:.2f} s"
                )
        finally:
            server.terminate()


def _processor_s(server: int) -> np.ndarray:
    """Used so far by the server and by the browser. Other work on the machine hardly moves it."""
    used = np.zeros(2)
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            used[int(process.pid != server)] += sum(process.cpu_times()[:2])
    return used


def _open(page: Page, url: str) -> float:
    """Until the first frame is drawn."""
    started = time.perf_counter()
    answer = page.goto(url)
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    assert answer and answer.ok, page.inner_text("body")
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
