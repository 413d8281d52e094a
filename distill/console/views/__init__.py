"""A view makes a page of the arguments in its address. An action posts a form to the inbox."""

from collections.abc import Callable
from typing import Any

from distill.console.views import (
    conversations,
    labelling,
    memories,
    playground,
    runs,
    studies,
    topics,
    users,
)

VIEWS: dict[str, Callable[..., Any]] = {
    "users": users.users,
    "user": users.user,
    "export": users.export,
    "erasure": users.erasure,
    "memory": memories.memory,
    "conversation": conversations.conversation,
    "studies": studies.studies,
    "study": studies.study,
    "cases": studies.cases,
    "sample": labelling.sample,
    "topics": topics.topics,
    "topic": topics.topic,
    "playground": playground.playground,
    "runs": runs.runs,
    "run": runs.run,
}
ACTIONS: dict[str, Callable[..., str | None]] = {
    "erase": users.erase,
    "correct": memories.correct,
    "retract": memories.retract,
    "correct-case": conversations.correct_case,
    "decide": studies.decide,
    "label": labelling.label,
}
"""Each may give the address to go on to, in place of the one that it came from."""
SEARCHES = {"users": ("words",), "playground": ("user", "query", "budget", "day")}
"""The views that take their arguments from a form, and its fields."""
