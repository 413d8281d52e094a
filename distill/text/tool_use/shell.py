"""A shell is many tools in one, so its calls go by their program, as in "bash(git push)".

Only well-known programs are told apart: the name of somebody's own script could be private.
"""

import re
from typing import Any

MAX_COMMAND_CHARACTERS = 2_000

_COMMAND_KEYS = ("command", "cmd")
_PROGRAM = re.compile(
    r"""(?:
      (?:git|gh|npm|pnpm|yarn|pip3?|uv|poetry|conda|cargo|go|dotnet|docker|kubectl|helm|terraform
        |apt|apt-get|brew|systemctl|make|mvn|gradle)
      (?:\ (?:run\ )?(?:add|apply|build|check|checkout|clone|commit|delete|describe|diff|exec|fetch
        |get|init|install|lint|log|logs|merge|plan|pull|push|rebase|reset|restart|show|start|stash
        |status|sync|test|update|upgrade))?
    | python3?|node|ruby|java|gcc|tsc|pytest|jest|tox|ruff|mypy|eslint|psql|mysql|sqlite3
    | curl|wget|ssh|ls|cat|head|tail|grep|rg|find|sed|cp|mv|rm|mkdir|chmod|tar
    )(?!\S)""",
    re.VERBOSE,
)
_PREAMBLE = re.compile(
    r"""(?:(?:cd|source|export)\ [^;&]*(?:&&|;)\s*
    | (?:ba|z)?sh\ -l?c\ ["']?
    | (?:\w+=\S*|sudo|npx|timeout\ \w+|python3?\ -m|(?:uv|poetry)\ run)\s+
    )*""",
    re.VERBOSE,
)


def with_program(tool: str, arguments: dict[str, Any]) -> str:
    """The name by which a call goes."""
    command = next((arguments[key] for key in _COMMAND_KEYS if key in arguments), "")
    line = " ".join(map(str, command)) if isinstance(command, list) else str(command)
    found = _PROGRAM.match(_PREAMBLE.sub("", line[:MAX_COMMAND_CHARACTERS].strip(), count=1))
    return f"{tool}({found[0]})" if found else tool


def without_program(name: str) -> str:
    """The tool's name in the log."""
    return name.partition("(")[0]
