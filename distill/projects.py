"""Projects that have a memory of their own, under the user id USER@NAME."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import PurePath


def in_project(user: str, project: str, projects: Mapping[str, str]) -> str:
    """Whose memory a session feeds. `project` is its folder, or Gemini CLI's hash of that."""
    folders = {name: os.path.expanduser(each) for name, each in projects.items()}  # noqa: PTH111
    around = [
        (len(folder), name)
        for name, folder in folders.items()
        if PurePath(project).is_relative_to(folder)
        or project == hashlib.sha256(str(PurePath(folder)).encode()).hexdigest()
    ]
    return f"{outside_projects(user, projects)}@{max(around)[1]}" if user and around else user


def outside_projects(user: str, projects: Mapping[str, str]) -> str:
    person, _, name = user.rpartition("@")
    return person if person and name in projects else user
