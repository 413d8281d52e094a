"""Names as programs spell them: of tools, arguments, metadata keys and columns."""

import re
from collections.abc import Mapping
from typing import Any

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words_of(name: str) -> list[str]:
    """The words of a name in snake case, camel case or any other."""
    return "".join(c if c.isalpha() else " " for c in _HUMP.sub(" ", name).lower()).split()


def plain_key(key: str) -> str:
    """One spelling for "task_id", "taskId" and "Task ID"."""
    return "".join(filter(str.isalnum, key)).casefold()


def plain_keys(fields: Mapping[Any, Any]) -> dict[str, Any]:
    return {plain_key(str(key)): value for key, value in fields.items()}


def in_snake_case(text: str) -> str:
    return "_".join("".join(c if c.isalnum() else " " for c in text.casefold()).split())
