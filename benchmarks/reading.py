"""How many cases, fields and outcomes are read right.

    python -m benchmarks.reading [FOLDER] [--settings FILE] [--workspace DIR]

FOLDER holds studies.toml and logs.jsonl. A conversation that is a case says so in its metadata:
{"truth": {STUDY: {FIELD: VALUE}}}, with null for a value that is never said.
"""

import argparse
import json
import tempfile
from pathlib import Path

from distill.conditions import plain
from distill.pipeline.order import all_steps, with_related_steps
from distill.pipeline.run import Request, run
from distill.store.results import step_records
from distill.store.warehouse import Warehouse
from distill.workspace import Workspace

Values = dict[tuple[str, str], dict[str, str | None]]
"""By study and conversation."""


def read(folder: Path, settings: str, workspace: Workspace) -> Values:
    skip = [step.name for step in all_steps() if step.name not in with_related_steps(("studies",))]
    studies = (folder / "studies.toml").read_text(encoding="utf-8")
    workspace.root.mkdir(parents=True, exist_ok=True)
    toml = f"{settings}\n[run]\nskip = {json.dumps(skip)}\n{studies}"
    (workspace.root / "distill.toml").write_text(toml, encoding="utf-8")
    run(workspace, Request((str(folder / "logs.jsonl"),)))
    with Warehouse.open(workspace.warehouse) as warehouse:
        records = [record for _, record in step_records(warehouse, "cases")]
    return {(each["study"], each["conversation"]): each["values"] for each in records}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, nargs="?", default=Path(__file__).parent / "cases")
    parser.add_argument("--settings", type=Path, help="more TOML, such as a [chat] table")
    parser.add_argument("--workspace", type=Path, help="keep the workspace here")
    options = parser.parse_args()
    logs = map(json.loads, (options.folder / "logs.jsonl").read_bytes().splitlines())
    truth: Values = {
        (study, log["id"]): values
        for log in logs
        for study, values in log.get("metadata", {}).get("truth", {}).items()
    }
    settings = options.settings.read_text(encoding="utf-8") if options.settings else ""
    with tempfile.TemporaryDirectory() as scratch:
        found = read(options.folder, settings, Workspace(options.workspace or Path(scratch)))

    answers = [
        (key, name, value, found.get(key, {}).get(name))
        for key, values in truth.items()
        for name, value in values.items()
    ]
    wrong = [each for each in answers if plain(each[2]) != plain(each[3])]
    for (study, conversation), name, value, got in wrong:
        print(f"{study} {conversation}: {name} is {value}, read as {got}")
    false = sorted(found.keys() - truth.keys())
    print(
        f"cases: {len(truth.keys() & found.keys())} of {len(truth)} found; wrongly added: {false}"
    )
    unknown = sum(got is None for *_, got in wrong)
    print(f"values: {len(answers) - len(wrong)} of {len(answers)} right, {unknown} left unknown")


if __name__ == "__main__":
    main()
