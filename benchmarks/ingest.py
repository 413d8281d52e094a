"""Ingest at several sizes, masking included, beside DuckDB's bare read of the same file.

python -m benchmarks.ingest --messages 250000 500000 1000000
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.logs import conversations

SECRET_EVERY = 20
BARE_READ = "import duckdb, sys; duckdb.sql(f'CREATE TABLE log AS FROM {sys.argv[1]!r}')"


def with_secrets(messages: int) -> Iterator[dict[str, Any]]:
    for number, each in enumerate(conversations(messages)):
        if number % SECRET_EVERY == 0:
            each["messages"][-1]["content"] += f" Your new PIN is {1000 + number % 900}."
        yield each


def write(folder: Path, form: str, messages: int) -> Path:
    path = folder / ("log.csv" if form == "csv" else "log.jsonl")
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        if form == "csv":
            table.writerow(["conversation_id", "user_id", "created_at", "role", "content"])
        for each in with_secrets(messages):
            head = each["id"], each["user_id"], each["created_at"]
            if form == "csv":
                table.writerows((*head, m["role"], m["content"]) for m in each["messages"])
            else:
                records = calls_of(each) if form == "calls" else [each]
                file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def calls_of(conversation: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A request log, in which each call repeats the history."""
    said, id_ = conversation["messages"], conversation["id"]
    request = {"user": conversation["user_id"], "metadata": {"session_id": id_}}
    for n in range(1, len(said), 2):
        yield {
            "timestamp": conversation["created_at"],
            "request": request | {"messages": said[:n]},
            "response": {"id": f"{id_}-{n}", "choices": [{"message": said[n]}]},
        }


def measure(*arguments: object) -> tuple[str, bytes]:
    """Wall seconds, CPU seconds and peak MB of a fresh process, and its output."""
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE) as child:
        output = child.stdout.read() if child.stdout else b""
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("The measured command failed.")
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    return f"{time.perf_counter() - started:>9.1f}{cpu:>9.1f}{peak:>9.0f}", output


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, nargs="+", default=[250_000, 500_000, 1_000_000])
    parser.add_argument("--form", choices=("native", "csv", "calls"), default="native")
    options = parser.parse_args()
    print(f"{'messages':>10}  {'what':<22}{'seconds':>9}{'CPU s':>9}{'peak MB':>9}")
    for size in options.messages:
        with tempfile.TemporaryDirectory() as scratch:
            log = write(Path(scratch), options.form, size)
            command = ("-m", "distill", "ingest", log, "--json", "-w", scratch)
            first, output = measure(*command)
            stored = json.loads(output)["messages"]
            for what, figures in (
                ("ingest", first),
                ("again, unchanged", measure(*command)[0]),
                ("DuckDB's bare read", measure("-c", BARE_READ, log)[0]),
            ):
                print(f"{stored:>10,}  {what:<22}{figures}", flush=True)
