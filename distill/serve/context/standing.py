"""The instructions and preferences that apply to a request.

One shares few words with the requests in its scope, and would lose to any passage on their subject.
So they compete only with each other, for a share of the budget.
"""

from collections.abc import Iterable
from itertools import chain, islice, zip_longest

import numpy as np

from distill.serve.context.offers import Offer, Offers
from distill.serve.context.page import Page
from distill.serve.context.wording import details
from distill.serve.search.floor import ABOUT_THE_USER, is_about_user
from distill.serve.search.ranking import PERSONAL, Ranking
from distill.serve.storage.collection import Mask
from distill.snapshot.layout import Flag
from distill.text.english.asking import asks_for_suggestions
from distill.text.english.stance import is_instruction, is_standing

SHARE, SHARE_FOR_SUGGESTIONS = 0.25, 0.6
MOST_OF_A_SORT = 5
MOST_TASTES_UNASKED = 2
MIN_MATCH = 0.05
"""Below this, nothing sets the request apart from one on any other subject."""
MIN_NOVELTY = 0.25


def add_standing(
    page: Page, offers: Offers, ranking: Ranking, query: str, known: Iterable[str], briefly: bool
) -> None:
    """`known` is text that the context holds already. `briefly`, only the best of each sort."""
    suggests = asks_for_suggestions(query)
    kept_free = page.left * (1 - (SHARE_FOR_SUGGESTIONS if suggests else SHARE))
    sorts = _sorts(offers, ranking, _fitting(ranking, query, suggests), suggests)
    told = [set(details(text)) for text in known]
    for offer in filter(
        None, chain(*islice(zip_longest(*sorts), 1 if briefly else MOST_OF_A_SORT))
    ):
        tells = set(offer.wording.details)
        is_new = all(len(tells - each) > MIN_NOVELTY * len(tells) for each in told)
        if is_new and page.left - offer.wording.tokens >= kept_free and page.add(offer):
            told.append(tells)


def _fitting(ranking: Ranking, query: str, suggests: bool) -> Mask:
    """Any fact may bear on a suggestion, as an allergy does on a restaurant."""
    own, match = ranking.collection, ranking.relevance.match
    distilled = own.of_kind(*PERSONAL) if suggests else own.of_kind("preference")
    standing = ranking.allowed & (distilled | own.flagged(Flag.STANDING))
    best = match[standing].max(initial=0)
    # "What is a good hotel?" is as personal as if it said "for me".
    is_lowered = suggests and not is_about_user(query, own.block.speakers)
    if not ranking.relevant.any() and best < ranking.bar * (ABOUT_THE_USER if is_lowered else 1):
        return np.zeros_like(standing)
    fitting: Mask = standing & (match >= MIN_MATCH)
    return fitting


def _sorts(offers: Offers, ranking: Ranking, fitting: Mask, suggests: bool) -> list[list[Offer]]:
    """What was distilled, then instructions and tastes in the user's words, which hold more."""
    flagged = ranking.collection.flagged(Flag.STANDING)
    facts = [offers.fact(row) for row in ranking.best(MOST_OF_A_SORT, fitting & ~flagged)]
    sentences = [
        sentence
        for row in ranking.best(2 * MOST_OF_A_SORT, fitting & flagged)
        for sentence in offers.sentences(row)
        if is_standing(sentence.wording.text) and not sentence.updates
    ]
    instructions = [each for each in sentences if is_instruction(each.wording.text)]
    # What the analyst took for a preference is one, whatever its grammar.
    sentences += [
        said for f in facts if f.memory.kind == "preference" for said in offers.quoted_by(f)
    ]
    tastes = [each for each in dict.fromkeys(sentences) if each not in instructions]
    tastes.sort(key=lambda each: -each.score)
    if suggests:
        return [facts, instructions, tastes]
    scoped = [each for each in facts if each.memory.data.get("scope")]
    return [scoped, instructions, tastes[:MOST_TASTES_UNASKED]]
