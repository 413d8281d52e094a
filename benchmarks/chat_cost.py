"""Count the chat analyst's requests, tokens and rounds over a whole run, by step and job.

python -m benchmarks.chat_cost --log FILE          a native log of your own
python -m benchmarks.chat_cost --shape desk        a generated support desk

The requests are the real ones, written as batch files. The local analyst answers them, so nothing
is paid for. A chat model's replies differ in length, and so do the later requests built on them.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from benchmarks import logs
from distill.pipeline.order import all_steps
from distill.pipeline.plan import CHARACTERS_PER_TOKEN, make_plan
from distill.pipeline.run import Request, run
from distill.text.tokens import count_tokens
from distill.workspace import Workspace
from tests.mock_openai import MockOpenAI, Response
from tests.support import write_log

MAX_ROUNDS = 40
READING = ("summarise_conversation", "read_cards", "read_case", "judge_run", "review_runs")
"""The jobs that read whole conversations. The others work on excerpts, or on what these found."""
BUDGETS = {"reading": (0.06, 150), "all": (0.12, 250)}
"""Requests and tokens a message, for long conversations such as LoCoMo's."""


class Meter(MockOpenAI):
    def __init__(self, count: Callable[[str], int]) -> None:
        super().__init__()
        self.count, self.rounds = count, 0
        self.used: dict[str, dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        """By job, then by round."""

    def chat(self, body: dict[str, Any], headers: Any = None) -> Response:
        response = super().chat(body, headers)
        chat, usage = self.chats[-1], response.body["usage"]
        self.used[chat.name][self.rounds].update(
            requests=1,
            jobs=len(chat.jobs),
            data=self.count(chat.body["messages"][-1]["content"]),
            input=usage["prompt_tokens"],
            output=usage["completion_tokens"],
        )
        return response

    def total(self, jobs: Iterable[str]) -> Counter[str]:
        return sum((each for job in jobs for each in self.used[job].values()), Counter())

    @property
    def parts(self) -> dict[str, list[str]]:
        """The jobs behind each budget."""
        return {"reading": [job for job in self.used if job in READING], "all": list(self.used)}


def measure(folder: Path, log: Path, count: Callable[[str], int], settings: str = "") -> Meter:
    workspace = Workspace(folder)
    with Meter(count) as meter, meter.local_answers():
        workspace.settings_file.write_text(f"{settings}\n{meter.settings(mode='files')}")
        while run(workspace, Request((str(log),))).paused:
            meter.rounds += 1
            if meter.rounds > MAX_ROUNDS or not meter.answer_files(folder):
                sys.exit(f"The run is still paused after {meter.rounds} rounds.")
    return meter


def show(meter: Meter, messages: int, conversations: int) -> None:
    steps = {job.name: step.name for step in all_steps() for job in step.jobs}
    rows = {f"{step}: {job}": [job] for job, step in steps.items() if job in meter.used}
    print(f"{'a message':>120}{'a conversation':>20}")
    titles = "rounds", "jobs", "requests", "in", "of it data", "out", *("requests", "tokens") * 2
    print(f"{'':40}" + "".join(f"{title:>10}" for title in titles))
    for title, jobs in (rows | meter.parts).items():
        used, rounds = meter.total(jobs), [n for job in jobs for n in meter.used[job]]
        tokens = used["input"] + used["output"]
        cells = [f"{min(rounds, default=0)}-{max(rounds, default=0)}"]
        cells += [f"{used[name]:,}" for name in ("jobs", "requests", "input", "data", "output")]
        for count in messages, conversations:
            cells += [f"{used['requests'] / count:.3f}", f"{tokens / count:.1f}"]
        print(f"{title:40}" + "".join(f"{cell:>10}" for cell in cells))


def show_typical_uses(meter: Meter, characters: int) -> None:
    thousands = characters / CHARACTERS_PER_TOKEN / 1000
    for job, rounds in sorted(meter.used.items()):
        used = meter.total([job])
        requests, sent, received = (used[n] / thousands for n in ("requests", "data", "output"))
        later = 1 - rounds[min(rounds)]["input"] / used["input"]
        print(f'    "{job}": Use({requests:.3f}, {sent:.0f}, {received:.0f}, {later:.2f}),')


def over_budget(meter: Meter, messages: int) -> list[str]:
    found = []
    for part, (requests, tokens) in BUDGETS.items():
        used = meter.total(meter.parts[part])
        if used["requests"] > requests * messages:
            found.append(f"{part}: over {requests} requests a message")
        if used["input"] + used["output"] > tokens * messages:
            found.append(f"{part}: over {tokens} tokens a message")
    return found


def token_counter(encoding: str | None) -> Callable[[str], int]:
    if encoding is None:
        return count_tokens
    import tiktoken

    encode = tiktoken.get_encoding(encoding).encode_ordinary
    return lambda text: len(encode(text))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--log", type=Path, help="a native log to use instead of generated ones")
    parser.add_argument("--shape", choices=logs.SHAPES, default="desk")
    parser.add_argument("--messages", type=int, default=3000, help="how many to generate")
    parser.add_argument("--settings", type=Path, help="TOML without a [chat] table")
    parser.add_argument(
        "--encoding", help="count with tiktoken, as in o200k_base, and not by distill's estimate"
    )
    parser.add_argument("--check", action="store_true", help="fail if over the budget")
    parser.add_argument("--typical", action="store_true", help="print the table that `plan` uses")
    options = parser.parse_args()
    count = token_counter(options.encoding)
    if options.log:
        talks = [json.loads(line) for line in options.log.read_bytes().splitlines()]
    else:
        talks = list(logs.conversations(options.messages, options.shape))
    texts = [message.get("content") or "" for talk in talks for message in talk["messages"]]
    settings = options.settings.read_text(encoding="utf-8") if options.settings else ""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        log = write_log(folder / "log.jsonl", talks)
        Workspace(folder).settings_file.write_text(f'{settings}\n[chat]\nmodel = "any"')
        planned = make_plan(Workspace(folder), [str(log)]).total
        meter = measure(folder, log, count, settings)
    said = sum(map(count, texts)) / len(texts)
    print(f"{len(talks):,} conversations, {len(texts):,} messages of {said:.1f} tokens\n")
    show(meter, len(texts), len(talks))
    print(
        f"\n`distill plan` foresaw {planned.requests:,.0f} requests, "
        f"{planned.input_tokens:,.0f} tokens in and {planned.output_tokens:,.0f} out."
    )
    if options.typical:
        show_typical_uses(meter, sum(map(len, texts)))
    if options.check and (excesses := over_budget(meter, len(texts))):
        sys.exit("\n".join(excesses))


if __name__ == "__main__":
    main()
