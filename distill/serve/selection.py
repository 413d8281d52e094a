"""Filling a page with the offers that tell the most that is relevant and new, for their length."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from distill.serve.excerpts import details
from distill.serve.offers import Offer, Offers
from distill.serve.page import Page
from distill.serve.words import terms

SHARPNESS = 8.0
"""How quickly a mention of a detail counts for less as its score falls behind the best."""
OWN_SHARPNESS = 4.0
"""The same for an offer's own score, on top of the worth of its details."""
REPETITION = 0.6
"""A detail counts for more the more often it comes up, by this power."""
FACT_BONUS = 1.5
"""A distilled fact stands alone and is current. A sentence from a conversation may be neither."""
LINE_TOKENS = 4
LEADING_PASSAGES = 3
MIN_NOVELTY = 0.25
"""An offer is a duplicate if less than this share of what it tells is new."""


def fill(page: Page, offers: Offers, query: str, known: Iterable[str]) -> None:
    """`known` is text that the context holds already."""
    told = {detail for text in known for detail in details(text)}
    worth = _worth(offers.all) | dict.fromkeys(offers.speakers, 0.0)
    best = max((offer.score for offer in offers.all), default=0)

    def take(offer: Offer, min_novelty: float) -> None:
        new = sum(weight for detail, weight in offer.wording.details.items() if detail not in told)
        if new > min_novelty * sum(offer.wording.details.values()) and page.add(offer):
            told.update(offer.wording.details)

    def value(offer: Offer) -> float:
        gain = sum(worth[detail] for detail in offer.wording.details if detail not in told)
        gain *= math.exp(OWN_SHARPNESS * (offer.score - best))
        return gain * (1 if offer.is_excerpt else FACT_BONUS) / (offer.wording.tokens + LINE_TOKENS)

    for bundle in offers.leading:
        for offer in bundle:
            take(offer, 0)
    for offer in _direct_answers(offers.all, set(terms(query))):
        take(offer, MIN_NOVELTY)
    # A value only falls as the page fills, so an offer is valued again only when it is on top.
    queue = [(-value(offer), number) for number, offer in enumerate(offers.all)]
    heapq.heapify(queue)
    while queue and page.left > LINE_TOKENS:
        _, number = heapq.heappop(queue)
        now = -value(offers.all[number]), number
        if queue and now > queue[0]:
            heapq.heappush(queue, now)
        else:
            take(offers.all[number], MIN_NOVELTY)


def _worth(offers: Sequence[Offer]) -> dict[str, float]:
    best = max((offer.score for offer in offers), default=0)
    weights: dict[str, float] = defaultdict(float)
    mentions: dict[str, float] = defaultdict(float)
    for offer in offers:
        for detail, weight in offer.wording.details.items():
            weights[detail] = max(weights[detail], weight)
            mentions[detail] += math.exp(SHARPNESS * (offer.score - best))
    return {detail: weight * mentions[detail] ** REPETITION for detail, weight in weights.items()}


def _direct_answers(offers: Sequence[Offer], asked: set[str]) -> list[Offer]:
    """From each of the best passages, the sentence that is nearest to the query."""
    passages = defaultdict(list)
    for offer in offers:
        if offer.is_excerpt and not offer.wording.text.endswith("?"):
            passages[offer.place[0]].append(offer)
    return [
        max(
            each,
            key=lambda o: (len(asked & o.wording.details.keys()), sum(o.wording.details.values())),
        )
        for each in list(passages.values())[:LEADING_PASSAGES]
    ]
