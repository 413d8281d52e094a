"""The process in which models are converted.

It is a process of its own, so that torch's memory is given back. Starting it costs as much as
converting a small model, so it waits a little for the next model before it ends.
"""

import atexit
import json
import re
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

DONE = "distill: converted"
IDLE_S = 30.0


class Converter:
    """Thread-safe. It converts one model at a time."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._process: subprocess.Popen[str] | None = None
        self._idle: threading.Timer | None = None
        atexit.register(self._kill)

    def convert(self, name: str, head: str, folder: Path) -> str | None:
        """Write the converted model into `folder`. Returns the cause if that fails."""
        with self._lock:
            if self._idle:
                self._idle.cancel()
            try:
                cause = self._ask(json.dumps([name, head, str(folder.resolve())]))
            except BaseException:
                self.close()  # or its late answer would be taken for the next model's
                raise
            self._idle = threading.Timer(IDLE_S, self.close)
            self._idle.daemon = True
            self._idle.start()
            return cause

    def close(self) -> None:
        with self._lock:
            if process := self._process:
                self._process = None
                with suppress(OSError), process:  # which closes its pipes and waits for it
                    process.kill()

    def _kill(self) -> None:
        """Without the lock, which another thread may hold for the length of a download."""
        if process := self._process:
            process.kill()
            process.wait()

    def _ask(self, request: str) -> str | None:
        process = self._running()
        assert process.stdin and process.stdout
        with suppress(OSError):  # if it has just died, its output says why
            print(request, file=process.stdin, flush=True)
        cause = None
        for line in process.stdout:
            if line.rstrip().endswith(DONE):
                return None
            if re.match(r"[\w.]*(?:Error|Exception): ", line):
                cause = line.strip()[:200]
        status = process.wait()
        return cause or f"exit status {status}"

    def _running(self) -> "subprocess.Popen[str]":
        if not self._process or self._process.poll() is not None:
            self.close()
            self._process = subprocess.Popen(
                [sys.executable, "-m", "distill.models.onnx.convert"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
        return self._process
