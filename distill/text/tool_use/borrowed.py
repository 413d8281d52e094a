"""The words of a strategy that come from the logs, and how many users stand behind each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from distill.text.tool_use.echoes import words_in
from distill.text.tool_use.error_templates import MASKS

_NAME = re.compile(r"`([^`]+)`")
_PROSE = ("title", "when", "advice")


def borrowed_words(data: Mapping[str, Any]) -> set[str]:
    """Of a strategy's `data`. The rest of its wording is distill's own, unless it is a lesson."""
    prose = " ".join(data[key] for key in _PROSE)
    parts = [prose] if data["basis"] == "lesson" else _NAME.findall(prose)
    parts += [data.get("error", ""), *data.get("errors", ()), *data["tools"], *data["keys"]]
    return set(words_in(" ".join(parts))) - MASKS - {"error"}


def words_of_enough_users(words: Iterable[tuple[str, Iterable[str]]], min_users: int) -> set[str]:
    """From pairs of a user and words that they stand behind."""
    users: dict[str, set[str]] = defaultdict(set)
    for user, own in words:
        for word in own:
            if len(users[word]) < min_users:
                users[word].add(user)
    return {word for word, each in users.items() if len(each) >= min_users}
