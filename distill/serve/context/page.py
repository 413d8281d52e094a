"""The recalled part of a context as it fills up: what each offer would cost, and the layout."""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby

from distill.memory import Memory
from distill.serve.context.offers import Offer
from distill.serve.fence import as_data, cost


class Page:
    def __init__(self, budget: int) -> None:
        self.left = budget
        self._groups: dict[str, list[Offer]] = defaultdict(list)

    def add(self, offer: Offer) -> bool:
        """Add an offer if it fits, along with the heading and the label that it needs."""
        group = self._groups[offer.group]
        if offer in group:
            return True
        if offer.wording.tokens > self.left:
            return False
        grown = sorted([*group, offer], key=lambda each: each.place)
        needed = offer.wording.tokens + _frame_cost(grown) - _frame_cost(group)
        if needed > self.left:
            return False
        self._groups[offer.group], self.left = grown, self.left - needed
        return True

    def laid_out(self) -> tuple[list[str], list[Memory]]:
        """The best group comes first and the next best last: a model attends to the edges."""
        groups = sorted(filter(None, self._groups.values()), key=lambda g: -max(o.score for o in g))
        lines, shown = [], []
        for group in groups[::2] + groups[1::2][::-1]:
            if group[0].is_excerpt:
                lines.append(_heading(group[0].memory))
                for label, turn in groupby(group, key=_label):
                    lines.append(" ".join([label, *(each.wording.text for each in turn)]))
            else:
                group = sorted(group, key=lambda o: (o.group != o.memory.id, -o.score))
                lines += [f"- {offer.wording.text}" for offer in group]
            shown += [replace(offer.memory, score=offer.score) for offer in group]
        return lines, shown


def _frame_cost(group: list[Offer]) -> int:
    if not group or not group[0].is_excerpt:
        return len(group)
    return cost(_heading(group[0].memory)) + sum(cost(label) for label, _ in groupby(group, _label))


def _heading(passage: Memory) -> str:
    day = f"{passage.valid_from.date()}" if passage.valid_from else "Undated"
    return as_data(f"# {day} {passage.data.get('about', '')}")


def _label(offer: Offer) -> str:
    speaker = as_data(offer.memory.data.get("speaker", "user"))[:60]
    return "agent:" if speaker == "assistant" else f"{speaker}:"
