"""One writer at a time. The system frees the lock when its holder dies."""

import json
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from filelock import FileLock, Timeout

from distill.errors import DistillError
from distill.files import write_atomically
from distill.workspace import Workspace

BRIEF_COMMANDS = ("status",)
BRIEF_WAIT_S = 120


class Busy(DistillError):
    """Another process holds the workspace."""


@contextmanager
def hold(workspace: Workspace, command: str, wait_s: float = 0.5) -> Iterator[None]:
    """Take the workspace, or say who has it. What is written meanwhile is private to its owner."""
    umask = os.umask(0o077)
    try:
        workspace.data.mkdir(parents=True, exist_ok=True)
        with _acquire(workspace, wait_s):
            since = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}Z"
            me = {"command": command, "pid": os.getpid(), "host": socket.gethostname()}
            write_atomically(
                workspace.data / "holder.json", json.dumps(me | {"since": since}).encode()
            )
            yield
    finally:
        os.umask(umask)


def is_held(workspace: Workspace) -> bool:
    """It takes the lock for an instant, which a run that starts meanwhile waits out."""
    try:
        with FileLock(workspace.data / "lock", mode=0o600, timeout=0):
            return False
    except Timeout:
        return True


def describe_holder(workspace: Workspace) -> str:
    if last := _last_holder(workspace):
        return "`distill {command}` (process {pid} on {host}, since {since})".format(**last)
    return "another process"


@contextmanager
def _acquire(workspace: Workspace, wait_s: float) -> Iterator[None]:
    lock = FileLock(workspace.data / "lock", mode=0o600)
    if _last_holder(workspace).get("command") in BRIEF_COMMANDS:
        wait_s = max(wait_s, BRIEF_WAIT_S)  # monitoring must never make a night fail
    try:
        lock.acquire(timeout=wait_s)
    except Timeout:
        raise Busy(
            f"The workspace {workspace.root} is held by {describe_holder(workspace)}. "
            "Try again when it has ended."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _last_holder(workspace: Workspace) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        holder = json.loads((workspace.data / "holder.json").read_bytes())
        return {key: holder[key] for key in ("command", "pid", "host", "since")}
    return {}
