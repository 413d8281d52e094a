"""The bench: a workspace of its own for the cases' logs, so that the real memory is untouched."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from distill.analysts.choosing import Limits
from distill.config import Settings
from distill.config.operations import PublishSettings, RetentionSettings
from distill.evaluate.answering import Paused
from distill.evaluate.casefile import rooted
from distill.evaluate.cases import Suite
from distill.files import checksum, write_atomically
from distill.hashing import fingerprint
from distill.pipeline.report import RunReport
from distill.pipeline.run import Request, run
from distill.pipeline.session import Observer
from distill.workspace import Workspace


@dataclass(frozen=True)
class Bench(Workspace):
    """It lies under the reports of its home, which an erasure deletes."""

    home: Workspace

    @classmethod
    def for_logs(cls, home: Workspace, suite: Suite, analyst: str) -> "Bench":
        """Named by the logs alone, so that editing the cases or the settings keeps its ledger."""
        inside = [each.to_native() for each in suite.conversations]
        name = fingerprint([checksum(log) for log in suite.logs], inside)[:12]
        return cls(home.reports / "evaluation" / f"{analyst}-{name}", home)

    @classmethod
    def for_snapshots(cls, home: Workspace) -> "Bench":
        return cls(home.reports / "evaluation" / "snapshots", home)

    @property
    def prompts(self) -> Path:
        return self.home.prompts

    def distil(
        self, suite: Suite, settings: Settings, limits: Limits, observer: Observer
    ) -> RunReport:
        sources = list(suite.logs)
        if suite.conversations:
            lines = "".join(json.dumps(each.to_native()) + "\n" for each in suite.conversations)
            sources.append(self.root / "logs.jsonl")
            write_atomically(sources[-1], lines.encode())
        if self.home.erasures.is_dir():  # what was erased must not come back through the cases
            shutil.copytree(self.home.erasures, self.erasures, dirs_exist_ok=True)
        users = {case.user for case in suite.cases if case.user}
        request = Request(
            tuple(map(str, sources)),
            owner=users.pop() if len(users) == 1 else None,
            limits=limits,
            settings=self._adapted(settings, suite),
        )
        report = run(self, request, observer)
        if report.paused:
            raise Paused(f"The cases' logs are not distilled yet. {report.paused}")
        return report

    def _adapted(self, settings: Settings, suite: Suite) -> Settings:
        """Nothing is uploaded or expired, and the audits that guard a live snapshot are off."""
        studies = rooted(settings.study, self.home.root) if suite.studies is None else suite.studies
        changes = {
            "study": studies,
            "probe": (),
            "publish": PublishSettings(max_drop=1),
            "retention": RetentionSettings(snapshots=2, grace_hours=0),
        }
        return settings.model_copy(update=changes)
