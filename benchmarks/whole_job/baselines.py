"""What the whole job is compared with."""

import json
import os
import subprocess
import sys
import time
import venv
from pathlib import Path

from distill.model_names import SEARCH_MODEL, SIMILARITY_MODEL
from distill.models.onnx.cache import cache_folder

MEM0 = "mem0ai==2.2.1"
CONSTRAINTS = Path(__file__).resolve().parents[2] / "constraints.txt"
_EMBED = """
import json, sys
from sentence_transformers import SentenceTransformer
texts = [m["content"] for line in open(sys.argv[2], "rb") for m in json.loads(line)["messages"]]
SentenceTransformer(sys.argv[1], device="cpu").encode(texts)
"""


def embedding_seconds(log: Path) -> float:
    """Importing sentence-transformers, loading MiniLM and embedding every message."""
    command = [sys.executable, "-c", _EMBED, SIMILARITY_MODEL]
    subprocess.run([*command, os.devnull], check=True, capture_output=True)  # downloads it
    started = time.perf_counter()
    subprocess.run([*command, log], check=True, capture_output=True)
    return time.perf_counter() - started


def mem0(log: Path, queries: Path, folder: Path) -> tuple[float, float]:
    """Seconds to store every message with distill's search encoder, and search's p95 in ms."""
    program = Path(__file__).with_name("run_mem0.py")
    quiet = {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder), "PYTHONPATH": ""}
    command = [_mem0_python(), "-P", program, SEARCH_MODEL, log, queries, folder]
    output = subprocess.check_output(command, env=os.environ | quiet)
    stored_s, p95_ms = json.loads(output.splitlines()[-1])
    return stored_s, p95_ms


def _mem0_python() -> Path:
    """An environment of its own, with the same torch and sentence-transformers as ours."""
    home = cache_folder() / "benchmarks" / MEM0
    python, ready = home / "bin" / "python", home / "ready"
    if not ready.exists():
        venv.create(home, with_pip=True)
        pins = CONSTRAINTS.read_text().split()
        same = [pin for pin in pins if pin.split("==")[0] in ("torch", "sentence-transformers")]
        for packages in (sorted(same)[-1:], [*same, MEM0]):
            subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        ready.touch()
    return python
