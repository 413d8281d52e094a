"""What one huge message costs, beside prose of the same size.

python -m benchmarks.long_message --megabytes 2
"""

import argparse
import base64
import json
import random
import string
import tempfile
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from benchmarks import logs
from distill.pipeline.run import Request, run
from distill.workspace import Workspace


def prose(size: int) -> str:
    """Numbered, so that no two passages are the same and each has to be encoded."""
    talks = logs.conversations(2000, "assistant", 0)
    said = cycle([message["content"] for talk in talks for message in talk["messages"]])
    parts, length = list[str](), 0
    while length < size:
        parts.append(f"{next(said)} That makes {len(parts)}.")
        length += len(parts[-1]) + 1
    return " ".join(parts)[:size]


SHAPES: dict[str, Callable[[int], str]] = {
    "prose": prose,
    "letters": lambda size: "".join(random.Random(0).choices(string.ascii_letters, k=size)),
    "digits": lambda size: "".join(random.Random(0).choices(string.digits, k=size)),
    "base64": lambda size: base64.b64encode(random.Random(0).randbytes(size * 3 // 4)).decode(),
    "wrapped": lambda size: base64.encodebytes(random.Random(0).randbytes(size * 3 // 4)).decode(),
}


def cpu_seconds(text: str) -> float:
    messages = [
        {"role": "user", "content": f"I keep bees in Aarhus. {text}"},
        {"role": "assistant", "content": "Thank you, I have it."},
    ]
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log.jsonl")
        log.write_text(json.dumps({"id": "c", "user_id": "u", "messages": messages}))
        started = time.process_time()
        run(Workspace(Path(scratch)), Request(sources=(str(log),)))
        return time.process_time() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=2)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    options = parser.parse_args()
    cpu_seconds("This loads the models.")
    for shape in options.shapes:
        seconds = cpu_seconds(SHAPES[shape](int(options.megabytes * 1e6)))
        print(f"{shape}: {seconds:.1f} CPU-seconds", flush=True)
