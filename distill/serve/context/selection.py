"""Filling a page with the offers that tell the most that is relevant and new, for their length."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from distill.serve.context.offers import Offer, Offers, most_telling
from distill.serve.context.page import Page
from distill.serve.context.wording import details
from distill.serve.search.ranking import PERSONAL
from distill.snapshot.terms import terms

SHARPNESS = 6.0
"""How quickly a mention of a detail counts for less as its score falls behind the best."""
OWN_SHARPNESS = 2.0
"""The same for an offer's own score, on top of the worth of its details."""
REPETITION = 0.6
"""A detail counts for more the more often it comes up, by this power."""
DETAILS_COUNTED = 5
"""A line is valued by its best details, or lists of options would crowd out what was chosen."""
ASKED_BONUS = 0.3
"""For each of up to two words that a line shares with the query."""
FACT_BONUS = 1.5
TIGHT_FACT_BONUS = 0.35
"""A distilled fact stands alone and is current, but what was said holds more for its length."""
LINE_TOKENS = 10
"""Added to a line's length, so that a whole sentence beats a few fragments."""
LEADING_FACTS = 3
LEAD_MARGIN = 0.1
TIGHT_LEADING_SHARE = 0.1
"""What leading facts may take of a tight budget, besides an insight, which no message holds."""
LEADING_PASSAGES = 2
MIN_NOVELTY = 0.25
"""An offer is a duplicate if less than this share of what it tells is new."""
MIN_VALUE = 0.02
"""Space is left empty rather than given to a line worth less than this share of the best."""


def fill(page: Page, offers: Offers, query: str, known: Iterable[str]) -> None:
    """`known` is text that the context holds already."""
    if not offers.all:
        return
    told = {detail for text in [*known, *page.texts] for detail in details(text)}
    quoted: list[str] = []
    asked = set(terms(query)).difference(offers.speakers)
    worth = _worth(offers.all) | dict.fromkeys(offers.speakers, 0.0)
    best = max(offer.score for offer in offers.all)
    fact_bonus = TIGHT_FACT_BONUS if offers.tight else FACT_BONUS

    def take(offer: Offer, min_novelty: float) -> None:
        tells = offer.wording.details
        new = sum(weight for detail, weight in tells.items() if detail not in told)
        if new <= min_novelty * sum(tells.values()):
            return
        is_summary = not offer.is_excerpt and offer.memory.kind not in PERSONAL
        if is_summary and any(sentence in offer.wording.text for sentence in quoted):
            return
        if page.add(offer):
            told.update(tells)
            quoted.extend([offer.wording.text] if offer.is_excerpt else [])
            for update in offer.updates:
                take(update, 0)

    def value(offer: Offer) -> float:
        tells = offer.wording.details
        gains = sorted([worth[detail] for detail in tells if detail not in told])
        gain = sum(gains[-DETAILS_COUNTED:]) * math.exp(OWN_SHARPNESS * (offer.score - best))
        gain *= offer.wording.form * (1 + ASKED_BONUS * min(len(asked.intersection(tells)), 2))
        return gain * (1 if offer.is_excerpt else fact_bonus) / (offer.wording.tokens + LINE_TOKENS)

    # A value only falls as the page fills, so an offer is valued again only when it is on top.
    queue = [(-value(offer), number) for number, offer in enumerate(offers.all)]
    heapq.heapify(queue)
    least = -queue[0][0] * MIN_VALUE
    for offer in _leading_facts(offers, best, page.left):
        take(offer, 0)
    for number, offer in enumerate(_direct_answers(offers.excerpts, asked)):
        take(offer, MIN_NOVELTY if number else -1)  # the very words, even beside their card
    while queue and -queue[0][0] > least:
        _, number = heapq.heappop(queue)
        if (offer := offers.all[number]).wording.tokens > page.left:
            continue
        now = -value(offer), number
        if queue and now > queue[0]:
            heapq.heappush(queue, now)
        elif -now[0] > least:
            take(offer, MIN_NOVELTY)


def _leading_facts(offers: Offers, best: float, budget: int) -> Iterator[Offer]:
    """Facts that answer the query outright, each with its rivals and companions."""
    left = budget * TIGHT_LEADING_SHARE if offers.tight else budget
    leading = [fact for fact in offers.facts[:LEADING_FACTS] if fact.score >= best - LEAD_MARGIN]
    yield from [fact for fact in leading if fact.memory.kind == "insight"][:1]
    for fact in leading:
        for bundle in ([fact, *offers.rivals(fact)], offers.companions(fact)):
            size = sum(offer.wording.tokens for offer in bundle)
            if size <= left or not offers.tight:
                left -= size
                yield from bundle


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
        if offer.wording.form >= 1:
            passages[offer.place[0]].append(offer)
    leading = list(passages.values())[:LEADING_PASSAGES]
    return [best for each in leading if (best := most_telling(each, asked))]
