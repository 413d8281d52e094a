"""The context that an agent would be given, from the live snapshot."""

from typing import Any

from distill.console.visit import Page, Visit
from distill.errors import UsageError

DEFAULT_BUDGET, MAX_BUDGET = 1000, 100_000


def playground(
    visit: Visit, user: str = "", query: str = "", budget: str = "", day: str = ""
) -> Page:
    asked = {"user": user, "query": query, "budget": budget or DEFAULT_BUDGET, "day": day}
    context: dict[str, Any] = asked | {"given": None, "max_budget": MAX_BUDGET}
    if user or query:
        snapshot = visit.console.snapshot
        try:
            if user and not snapshot.knows(user):
                raise UsageError(
                    f"The snapshot has no memory of a user {user!r:.80}. Ids are case-sensitive."
                )
            context["given"] = snapshot.context(query, user or None, _tokens(budget), day or None)
        except UsageError as error:
            context["notice"] = str(error)
    return Page("playground.html", "playground", context)


def _tokens(budget: str) -> int:
    if budget and not (budget.isdecimal() and int(budget) <= MAX_BUDGET):
        raise UsageError(f"The budget is a whole number of tokens, up to {MAX_BUDGET:,}.")
    return int(budget or DEFAULT_BUDGET)
