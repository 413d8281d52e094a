"""What the whole job is compared with, all on the same log and the same questions."""

import json
import statistics
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import ZipFile

from benchmarks.whole_job import measure
from benchmarks.whole_job.run_peer import ENCODER, HITS
from distill.hashing import fingerprint
from distill.models.onnx.cache import cache_folder

RELEASE = "329647f"
"""The commit of the last release."""
MEM0 = ("mem0ai[nlp]==2.2.1", "fastembed==0.10.0")
"""fastembed is the part of mem0's `extras` that gives it BM25."""
SPACY_MODEL = "en_core_web_sm"
HEADING = f"{'system':<16}{'seconds':>9}{'CPU s':>9}{'MB':>9}{'p95 ms':>9}{'recall':>9}"


@dataclass(frozen=True)
class Result:
    seconds: float
    cpu_seconds: float
    p95_ms: float
    recall: float | None
    megabytes: float | None = None

    def row(self, name: str) -> str:
        recall = None if self.recall is None else 100 * self.recall
        figures = self.seconds, self.cpu_seconds, self.megabytes, self.p95_ms, recall
        return f"{name:<16}" + "".join(" " * 9 if e is None else f"{e:>9.1f}" for e in figures)


@dataclass(frozen=True)
class Comparison:
    log: Path
    questions: Path
    folder: Path
    warm_up: bool
    """Whether each system first has a small run, in which it downloads and converts its models."""

    def distilled(self, workspace: Path, cost: measure.Cost, **env: str) -> Result:
        searched = self._run("snapshot", workspace, env)
        size = measure.megabytes(workspace) - measure.encoder_megabytes(workspace)
        return replace(searched, seconds=cost.seconds, cpu_seconds=cost.cpu_seconds, megabytes=size)

    def release(self) -> Result:
        source, archive = self.folder / "release-source", self.folder / "release.zip"
        subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=measure.ROOT, check=True)
        with ZipFile(archive) as files:
            files.extractall(source)

        def run(log: Path, workspace: Path) -> measure.Cost:
            workspace.mkdir()
            command = [sys.executable, "-P", "-m", "distill", "run", log, "--json", "-w", workspace]
            return measure.timed(command, PYTHONPATH=str(source))[0]

        if self.warm_up:
            run(measure.SMALL_LOG, self.folder / "release-warm-up")
        workspace = self.folder / "release"
        return self.distilled(workspace, run(self.log, workspace), PYTHONPATH=str(source))

    def embedding(self) -> Result:
        self._download_encoder()
        return self._run("embedding", self.folder, {})

    def mem0(self) -> Result:
        self._download_encoder()
        folder = self.folder / "mem0"
        folder.mkdir()
        quiet = {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder), "ORT_DISABLE_TELEMETRY": "1"}
        result = self._run("mem0", folder, quiet, _mem0_python())
        return replace(result, megabytes=measure.megabytes(folder))

    def _download_encoder(self) -> None:
        if self.warm_up:
            load = f"import sentence_transformers as s; s.SentenceTransformer({ENCODER!r})"
            measure.timed([sys.executable, "-c", load])

    def _run(
        self, system: str, folder: Path, env: dict[str, str], python: str = sys.executable
    ) -> Result:
        program = Path(__file__).with_name("run_peer.py")
        command = [python, "-P", program, system, self.log, self.questions, folder]
        output = json.loads(measure.timed(command, **env)[1].splitlines()[-1])
        wanted = (set(each.get("evidence", ())) for each in json.loads(self.questions.read_bytes()))
        shares = [
            len(evidence.intersection(found)) / min(len(evidence), HITS)
            for evidence, found in zip(wanted, output["found"], strict=True)
            if evidence
        ]
        p95_ms = 1000 * statistics.quantiles(output["waits"], n=20, method="inclusive")[-1]
        recall = statistics.mean(shares) if shares else None
        return Result(output["seconds"], output["cpu_seconds"], p95_ms, recall)


def _mem0_python() -> str:
    """An environment of its own over ours, so that torch and sentence-transformers are the same."""
    home = cache_folder() / "benchmarks" / "mem0"
    python, ready = str(home / "bin" / "python"), home / f"ready-{fingerprint(MEM0)}"
    if not ready.exists():
        venv.create(home, with_pip=True, symlinks=True)
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
        (packages / "ours.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
        subprocess.run([python, "-m", "pip", "install", "--quiet", *MEM0], check=True)
        if not (packages / SPACY_MODEL).exists():
            subprocess.run([python, "-m", "spacy", "download", SPACY_MODEL], check=True)
        ready.touch()
    return python
