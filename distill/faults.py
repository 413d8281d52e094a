"""Faults in one piece of work, which must not stop the others."""

import os
import traceback
from pathlib import Path

from distill.errors import DistillError


def describe_fault(error: Exception) -> str:
    """Name a fault by its type and place, since its message may hold a user's text.

    Raises it again if going on would be pointless, or if DISTILL_DEBUG asks for the traceback.
    """
    if isinstance(error, DistillError | OSError | MemoryError) or os.environ.get("DISTILL_DEBUG"):
        raise error
    return name_fault(error)


def public_reason(error: BaseException) -> str:
    """Why work stopped, without any user's id or words."""
    if isinstance(error, DistillError):
        return error.public
    cause = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
    return f"{name_fault(error)}{cause}."


def name_fault(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{place}"
