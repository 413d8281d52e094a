"""Who reads a study's cases: the analyst, or a reader that labels have taught."""

from pathlib import Path

from distill.config import Settings
from distill.config.studies import Study
from distill.hashing import fingerprint
from distill.steps.step import Tools
from distill.workspace import Workspace

MIN_CASES_TO_TEACH = 20


def has_teacher(study: Study, settings: Settings) -> bool:
    """Whether a chat model labels its sample."""
    return bool(study.teach and settings.chat and study.needs_reading)


def is_taught(study: Study, settings: Settings, labelled_cases: int) -> bool:
    return labelled_cases >= MIN_CASES_TO_TEACH and _may_be_taught(study, settings)


def is_left_to_teaching(study: Study, tools: Tools) -> bool:
    """Whether the reading of single users can pass a study over.

    A user step sees no other user's labels, so `distill review` leaves it a mark. The mark only
    saves time: the step `teaching` goes by the journal, and reads whatever was passed over.
    """
    if has_teacher(study, tools.settings):
        return True
    return _may_be_taught(study, tools.settings) and mark_of(study, tools.workspace).exists()


def mark_of(study: Study, workspace: Workspace) -> Path:
    return workspace.data / "taught" / fingerprint(study.name)[:16]


def _may_be_taught(study: Study, settings: Settings) -> bool:
    by_default = settings.chat is None or has_teacher(study, settings)
    return study.needs_reading and {"auto": by_default, "taught": True}.get(study.reader, False)
