"""The recalled part of a context as it fills up: what each offer would cost, and the layout."""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby

from distill.memory import Memory
from distill.serve.context.offers import TOPICS, Offer
from distill.serve.fence import as_data, cost


class Page:
    def __init__(self, budget: int) -> None:
        self.left = budget
        self._groups: dict[str, list[Offer]] = defaultdict(list)

    @property
    def texts(self) -> list[str]:
        return [offer.wording.text for group in self._groups.values() for offer in group]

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

    def laid_out(self, in_time_order: bool = False) -> tuple[list[str], list[Memory]]:
        """Facts come first, where no heading seems to date them. Of what was said, the best comes
        first and the next best last, since a model attends to the edges."""
        groups = sorted(filter(None, self._groups.values()), key=lambda g: -max(o.score for o in g))
        said = [group for group in groups if group[0].is_excerpt]
        said = said[::2] + said[1::2][::-1]
        if in_time_order:
            said.sort(key=lambda group: group[0].place)
        groups = [group for group in groups if not group[0].is_excerpt] + said
        lines, shown = [], []
        for group in groups:
            if group[0].is_excerpt:
                lines.append(group[0].group)
                for (_, label), turn in groupby(group, key=_turn):
                    lines.append(" ".join([label, *(each.wording.text for each in turn)]))
            else:
                if group[0].group != TOPICS:
                    group = sorted(group, key=lambda o: (o.group != o.memory.id, -o.score))
                lines += [f"- {offer.wording.text}" for offer in group]
            shown += [replace(offer.memory, score=offer.score) for offer in group]
        return lines, shown


def _frame_cost(group: list[Offer]) -> int:
    if not group or not group[0].is_excerpt:
        return len(group)
    return cost(group[0].group) + sum(cost(label) for (_, label), _ in groupby(group, _turn))


def _turn(offer: Offer) -> tuple[str, str]:
    """A new line starts with each conversation and each speaker."""
    return offer.memory.sources[0].conversation_id, _label(offer)


def _label(offer: Offer) -> str:
    speaker = as_data(offer.memory.data.get("speaker", "user"))[:60]
    speaker = "agent" if speaker == "assistant" else speaker
    voice = offer.memory.data.get("voice")
    return f"{speaker} ({voice}):" if voice else f"{speaker}:"
