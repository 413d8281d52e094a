"""Small helpers that tests of every area use."""

import gzip
import io
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from unittest.mock import patch

from distill import Snapshot
from distill.cli import main
from distill.pipeline.order import all_steps
from distill.pipeline.run import Request, run
from distill.workspace import Workspace


def chat(id_, user, *turns, at="2025-03-04T10:00:00Z", **more):
    """One line of a native log. The turns alternate between the user and the assistant."""
    messages = [
        {"id": f"{id_}-m{n + 1}", "role": "assistant" if n % 2 else "user", "content": text}
        for n, text in enumerate(turns)
    ]
    return {"id": id_, "user_id": user, "created_at": at, "messages": messages, **more}


def write_log(path, conversations):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in conversations), encoding="utf-8")
    return path


def only_steps(*names):
    """A [run] table that skips all but these steps and those that they need."""
    wanted = set(names)
    for step in reversed(all_steps()):
        if step.name in wanted:
            wanted.update(step.needs)
    return f"[run]\nskip = {json.dumps([s.name for s in all_steps() if s.name not in wanted])}\n"


def distil(folder, conversations, settings=None):
    """Run the pipeline in this process. Returns the run's report and the live snapshot."""
    log = write_log(folder / "log.jsonl", conversations)
    if settings is not None:
        (folder / "distill.toml").write_text(settings, encoding="utf-8")
    report = run(Workspace(folder), Request((str(log),)))
    return report, Snapshot.open(folder / "indexes") if report.snapshot else None


def distill_command(folder, *arguments, **options):
    """Run the real command in a workspace."""
    line = [sys.executable, "-m", "distill", *map(str, arguments), "-w", str(folder)]
    return subprocess.run(line, capture_output=True, encoding="utf-8", check=False, **options)


def unpacked(file):
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def unpacked_bytes(folder):
    """All that the files in a folder hold, apart from a model's."""
    files = [f for f in folder.rglob("*") if f.is_file() and not (f.parent / "model.onnx").exists()]
    return b"".join(map(unpacked, files))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)
    return result


@contextmanager
def running(*command, **options):
    """A process that lasts as long as the block."""
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


def command(folder, *arguments):
    """Like `distill_command`, but in this process: it is quick, and a traceback is raised."""
    line = ["distill", *map(str, arguments), "-w", str(folder)]
    out, err, umask = io.StringIO(), io.StringIO(), os.umask(0o077)
    try:
        with patch.object(sys, "argv", line), redirect_stdout(out), redirect_stderr(err):
            main()
    except SystemExit as ended:
        return subprocess.CompletedProcess(line, ended.code, out.getvalue(), err.getvalue())
    finally:
        os.umask(umask)
    raise AssertionError("the command always exits")
