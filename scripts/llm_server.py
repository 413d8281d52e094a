"""A real OpenAI-compatible server on loopback: `transformers serve` with a tiny chat model.

`make test-llm` starts it for its tests. `python -m scripts.llm_server` keeps it up to try by hand.
"""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryFile

from distill import telemetry

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HOST = "127.0.0.1"
START_TIMEOUT_S = 900
"""The first start downloads 270 MB."""


@contextmanager
def llm_server() -> Iterator[str]:
    """Yields the server's base_url."""
    telemetry.turn_off()
    port = _free_port()
    command = [str(Path(sys.executable).with_name("transformers")), "serve", MODEL]
    command += ["--host", HOST, "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with TemporaryFile("w+") as log:
        # In a group of its own, so that the process which holds the model ends with it.
        process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
        try:
            deadline = time.monotonic() + START_TIMEOUT_S
            while not _is_up(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"transformers serve did not start:\n{log.read()[-2000:]}")
                time.sleep(0.5)
            yield f"http://{HOST}:{port}/v1"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def _is_up(port: int) -> bool:
    connection = HTTPConnection(HOST, port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), llm_server() as url:
        print(f'[chat]\nmodel = "{MODEL}"\nbase_url = "{url}"', flush=True)
        signal.pause()
