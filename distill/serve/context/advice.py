"""The rule, statistic or strategy that goes with a request."""

from distill.memory import Memory
from distill.serve.fence import as_data, cost
from distill.serve.search.floor import is_about_user
from distill.serve.search.ranking import ADVICE, CONCLUSIONS, Ranking
from distill.snapshot.terms import terms
from distill.text.english.asking import asks_for_figure

ADVICE_SHARE = 0.4
"""The most that a rule, statistic or strategy may take from what fits the query better."""
STATISTIC_MARGIN = 0.9
"""A rule may go with a personal answer. A statistic has to be about as good an answer itself."""


def advice_for(rankings: list[Ranking], query: str, budget: int) -> list[tuple[Memory, str]]:
    """The best rule or statistic and the best strategy, if they fit the query."""
    best_overall = max((r.scores[row] for r in rankings for row in r.best(1)), default=0)
    knows_subject = any(
        (r.relevant & ~r.collection.of_kind(*ADVICE)).any() for r in rankings if r.collection.user
    )
    lines = []
    for kinds in (CONCLUSIONS, ("strategy",)):
        fitting = [
            ranking.hit(row)
            for ranking in rankings
            for row in ranking.best(1, ranking.relevant & ranking.collection.of_kind(*kinds))
        ]
        if hit := max(fitting, key=lambda each: each.score or 0, default=None):
            line = f"- {as_data(hit.text)}"
            if not _fits_request(hit, query, best_overall, knows_subject):
                continue
            if cost(line) <= budget * (1 if hit.score == best_overall else ADVICE_SHARE):
                lines.append((hit, line))
                budget -= cost(line)
    return lines


def _fits_request(hit: Memory, query: str, best_score: float, knows_subject: bool) -> bool:
    """Sharing a word is not enough where the user speaks of their own affairs.

    "How is my cat?" wants no count of cats, nor "Service my car" a checklist for web services.
    """
    is_own_affair = is_about_user(query, [])
    if hit.kind == "statistic":
        is_an_answer = (hit.score or 0) >= STATISTIC_MARGIN * best_score
        return is_an_answer and (asks_for_figure(query) or not is_own_affair)
    if hit.kind == "strategy" and is_own_affair and knows_subject:
        return len({*terms(query)}.intersection(terms(hit.text))) > 1
    return True
