"""A shell is many tools in one, so its calls go by their program, as in "bash(git push)".

Only well-known programs are told apart: the name of somebody's own script could be private.
"""

import re
from typing import Any

from distill.text.english.lexicon import word_set

MAX_COMMAND_CHARACTERS = 2_000

_COMMAND_KEYS = ("command", "cmd")
_WITH_SUBCOMMANDS = word_set("""
    git gh npm pnpm yarn pip pip3 uv poetry conda cargo go dotnet docker kubectl helm terraform apt
    apt-get brew systemctl make mvn gradle
""")
_SUBCOMMANDS = word_set("""
    add apply build check checkout clone commit delete describe diff exec fetch get init install
    lint log logs merge plan pull push rebase reset restart show start stash status sync test update
    upgrade
""")
_PROGRAMS = _WITH_SUBCOMMANDS | word_set("""
    python python3 node ruby java gcc tsc pytest jest tox ruff mypy eslint psql mysql sqlite3 curl
    wget ssh ls cat head tail grep rg find sed cp mv rm mkdir chmod tar
""")
_PREAMBLE = re.compile(
    r"""(?:(?:cd|source|export)\ [^;&]*(?:&&|;)\s*
    | (?:ba|z)?sh\ -l?c\ ["']?
    | (?:\w+=\S*|sudo|npx|timeout\ \w+|python3?\ -m|(?:uv|poetry)\ run)\s+
    )*""",
    re.VERBOSE,
)


def is_shell_call(arguments: dict[str, Any]) -> bool:
    return any(key in arguments for key in _COMMAND_KEYS)


def with_program(tool: str, arguments: dict[str, Any]) -> str:
    """The name by which a call goes."""
    command = next((arguments[key] for key in _COMMAND_KEYS if key in arguments), "")
    line = " ".join(map(str, command)) if isinstance(command, list) else str(command)
    words = _PREAMBLE.sub("", line[:MAX_COMMAND_CHARACTERS].strip(), count=1).split()
    if not words or words[0] not in _PROGRAMS:
        return tool
    named = words[: 3 if words[1:2] == ["run"] else 2]
    has_subcommand = named[0] in _WITH_SUBCOMMANDS and named[-1] in _SUBCOMMANDS
    return f"{tool}({' '.join(named) if has_subcommand else named[0]})"


def without_program(name: str) -> str:
    """The tool's name in the log."""
    return name.partition("(")[0]
