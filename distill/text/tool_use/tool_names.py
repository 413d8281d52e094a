"""What the name of a tool or of an argument says about it."""

import re
from functools import lru_cache
from typing import Literal

from distill.text.cues import any_of
from distill.text.english.lexicon import word_set
from distill.text.keys import words_of

Role = Literal["lookup", "action", "thought", "ending"]

REMARKS = word_set("description explanation justification thought")
"""Arguments that an agent words anew for each call, even when it repeats one."""

_TOOL_NAME = re.compile(r"[^\W\d][\w./:-]{0,79}(?: [\w-]{1,30}){0,4}")
_ARGUMENT_NAME = re.compile(r"[^\W\d](?:[^\W\d]|-){0,39}\d?")
_READS = word_set("""
    get list search find look lookup read fetch query check view show describe inspect retrieve
    calculate calculator compute count verify validate preview estimate quote browse grep glob ls
    cat status info details test tests pytest lint diff track head tail rg jest mypy eslint
""")
_WRITES = word_set("""
    create add insert update modify change edit set write put post delete remove cancel book send
    submit pay refund return exchange reset restart apply move issue place close renew
""")
_THOUGHTS = word_set("think thinking thought reflect scratchpad todo")
_ENDS_ALONE = word_set("finish done stop end")
_ENDS = any_of("""
    handoff, hand off, handover, hand over, human, give up, final answer, end call, end chat,
    end conversation
""")
_PASSES_ON = any_of("transfer, route, connect")
_SOMEBODY = any_of("agent, agents, call, person, support, staff, operator, specialist")


def is_tool_name(name: str) -> bool:
    """Whether it has the shape of one. What a log holds in its place could be somebody's data."""
    return bool(_TOOL_NAME.fullmatch(name))


def as_argument_name(key: object) -> str | None:
    return key if isinstance(key, str) and _ARGUMENT_NAME.fullmatch(key) else None


def in_words(name: str) -> str:
    """What a tool does, without the server or the shell that it is reached through."""
    name = name.rpartition("__")[2] if name.startswith("mcp__") else name
    return " ".join(words_of(name.rpartition("(")[2]))


def objects_of(tool: str) -> set[str]:
    """The words of its name that say what it works on."""
    return {word for word in in_words(tool).split() if len(word) > 2} - _READS - _WRITES


@lru_cache(maxsize=4096)
def role_of(tool: str) -> Role:
    """An "ending" hands the run over or gives it up. A tool is an action unless it says not."""
    name = in_words(tool)
    if _is_ending(name):
        return "ending"
    if _THOUGHTS.intersection(name.split()):
        return "thought"
    verb = next((word for word in name.split() if word in _READS or word in _WRITES), None)
    return "lookup" if verb in _READS else "action"


def _is_ending(name: str) -> bool:
    if (passing := _PASSES_ON.search(name)) and _SOMEBODY.search(name, passing.end()):
        return True
    return name in _ENDS_ALONE or "escalat" in name or bool(_ENDS.search(name))
