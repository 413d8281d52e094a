"""Reading a file of cases: TOML, JSON of the same shape, or LoCoMo's own format."""

import json
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from distill.config.loading import describe_mistakes
from distill.config.section import Section
from distill.config.studies import Study
from distill.decoding import decode
from distill.errors import UsageError
from distill.evaluate import locomo
from distill.evaluate.cases import DEFAULT_BUDGET, Case, Suite, Texts

SHIPPED = Path(__file__).with_name("shipped") / "cases.toml"
MAX_BYTES = 200_000_000


class CaseFile(Section):
    logs: Texts = ()
    budget: int = Field(default=DEFAULT_BUDGET, ge=1)
    study: tuple[Study, ...] | None = None
    case: tuple[Case, ...] = ()


def load_suite(path: Path) -> Suite:
    content = _parse(path)
    if locomo.recognises(content):
        return locomo.read_suite(content, path)
    if isinstance(content, list):
        content = {"case": content}
    try:
        file = CaseFile.model_validate(_numbered(content))
    except ValidationError as error:
        raise UsageError(f"{path}: {describe_mistakes(error, CaseFile)}") from None
    if not file.case:
        raise UsageError(f"{path} has no case. docs/evaluation.md describes the format.")
    id_, uses = Counter(case.id for case in file.case).most_common(1)[0]
    if uses > 1:
        raise UsageError(f"{path}: {uses} cases have the id {id_!r}. Give each its own.")
    logs = tuple(log for name in file.logs for log in _log_files(path, name))
    studies = None if file.study is None else rooted(file.study, path.parent)
    return Suite(file.case, file.budget, logs, studies=studies)


def rooted(studies: tuple[Study, ...], folder: Path) -> tuple[Study, ...]:
    """The studies, with tables that can be found from any workspace."""
    return tuple(
        each.model_copy(update={"table": each.table and str((folder / each.table).absolute())})
        for each in studies
    )


def _parse(path: Path) -> Any:
    if not path.is_file():
        raise UsageError(f"There is no file of cases at {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES // 10**6} MB. Split it.")
    is_toml = path.suffix.lower() == ".toml"
    try:
        text = decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
        return tomllib.loads(text) if is_toml else json.loads(text)
    except (ValueError, RecursionError) as error:
        form = "TOML" if is_toml else "JSON (a TOML file's name must end in .toml)"
        raise UsageError(f"{path} is not valid {form}: {error}.") from None


def _numbered(content: Any) -> Any:
    """A case with no id is known by its place in the file."""
    if not (isinstance(content, dict) and isinstance(content.get("case"), list)):
        return content
    cases = [
        {"id": str(number)} | case if isinstance(case, dict) else case
        for number, case in enumerate(content["case"], 1)
    ]
    return content | {"case": cases}


def _log_files(path: Path, name: str) -> list[Path]:
    log = (path.parent / name).absolute()
    files = [log] if log.is_file() else sorted(filter(Path.is_file, log.rglob("[!.]*")))
    if not files:
        raise UsageError(f"{path}: `logs` names {name!r}, and there is no file at {log}.")
    return files
