"""Prompts: a short file for each job, which a workspace can override."""

from dataclasses import dataclass
from pathlib import Path

from distill.decoding import decode
from distill.errors import UsageError
from distill.hashing import fingerprint
from distill.workspace import Workspace

BUILT_IN = Path(__file__).parent.with_name("jobs") / "prompts"


@dataclass(frozen=True)
class Prompt:
    text: str
    path: Path

    @property
    def version(self) -> str:
        return fingerprint(self.text)[:8]

    @property
    def overridden(self) -> bool:
        return self.path.parent != BUILT_IN


def job_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.md"))


def override_path(workspace: Workspace, job: str) -> Path:
    return workspace.prompts / f"{job}.md"


def load_prompt(workspace: Workspace, job: str) -> Prompt:
    """Saving a file again with other line ends or trailing spaces leaves the version as it was."""
    path = override_path(workspace, job)
    path = path if path.exists() else BUILT_IN / path.name
    lines = decode(path.read_bytes()).splitlines()
    text = "\n".join(line.rstrip() for line in lines).strip()
    if not text:
        raise UsageError(f"The prompt {path} is empty. Delete it to use the built-in one.")
    return Prompt(text, path)
