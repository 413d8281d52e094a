"""What a tool's name says about it."""

import re
from functools import lru_cache
from typing import Literal

Role = Literal["lookup", "action", "thought", "ending"]

_READS = re.compile(
    r"get|list|search|find|look|lookup|read|fetch|query|check|view|show|describe|inspect|retrieve"
    r"|calculat(e|or)|compute|count|verify|validate|preview|estimate|quote|browse|grep|glob|ls|cat"
    r"|status|info|details|(py)?tests?|lint|diff|track|head|tail|rg|jest|mypy|eslint"
)
_WRITES = re.compile(
    r"create|add|insert|update|modify|change|edit|set|write|put|post|delete|remove|cancel|book"
    r"|send|submit|pay|refund|return|exchange|reset|restart|apply|move|issue|place|close|renew"
)
_THOUGHT = re.compile(r"\b(think(ing)?|thought|reflect|scratchpad|todo)\b")
_ENDING = re.compile(
    r"\b(hand ?(off|over)|escalat\w+|human|give up|final answer)\b|^(finish|done|stop|end)$"
    r"|\bend (call|chat|conversation)"
    r"|\b(transfer|route|connect)\b.*\b(agents?|call|person|support|staff|operator|specialist)\b"
)


def words_of(name: str) -> list[str]:
    """The words of a name in snake case, camel case or any other."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def in_words(name: str) -> str:
    """What a tool does, without the server or the shell that it is reached through."""
    return " ".join(words_of(re.sub(r"^mcp__.*__|^.*\(", "", name)))


def objects_of(tool: str) -> set[str]:
    """The words of its name that say what it works on."""
    words = in_words(tool).split()
    return {w for w in words if len(w) > 2 and not (_READS.fullmatch(w) or _WRITES.fullmatch(w))}


@lru_cache(maxsize=4096)
def role_of(tool: str) -> Role:
    """An "ending" hands the run over or gives it up. A tool is an action unless it says not."""
    if _ENDING.search(in_words(tool)):
        return "ending"
    if _THOUGHT.search(in_words(tool)):
        return "thought"
    for word in in_words(tool).split():
        if _READS.fullmatch(word):
            return "lookup"
        if _WRITES.fullmatch(word):
            break
    return "action"
