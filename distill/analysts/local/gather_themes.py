"""The local analyst's themes. It writes no prose, but sets an area's cards side by side."""

import math
from collections import defaultdict
from collections.abc import Sequence

from distill.analysts.jobs.gather_themes import GatherThemes, Theme, Themes
from distill.analysts.jobs.shown_claim import ShownClaim
from distill.analysts.local.read_cards.marking import Odds, label_whole, likeliest
from distill.models.similarity import embed
from distill.text.english.words import stems

MIN_ODDS = 0.45
TEMPERATURE = 0.05
MAX_CARD_CHARACTERS = 105
MAX_LISTED = {"like": 3, "dislike": 2, "activity": 2, "experience": 2}
MAX_PREMISES = 5
AREAS = {
    "food": ("food and drink", "food, dishes, cooking, baking and drinks"),
    "travel": ("travel", "travel, trips, flights, hotels and cities"),
    "screen": ("films and television", "films, movies and television series"),
    "music": ("music", "music, bands, concerts and instruments"),
    "books": ("books and writing", "books, novels, reading and writing"),
    "games": ("games", "video games and board games"),
    "sport": ("sport", "sport, running, fitness and teams"),
    "outdoors": ("the outdoors", "nature, hiking, camping and gardening"),
    "arts": ("arts and crafts", "art, painting, crafts, dance and photography"),
    "animals": ("animals", "animals and pets"),
    "home": ("the home", "the house, furniture and chores"),
    "shopping": ("shopping", "shopping, clothes and brands"),
    "work": ("work", "work, business and career"),
    "tech": ("technology", "computers, software and gadgets"),
    "replies": ("replies", "the tone, length and format of answers"),
    "people": ("family and community", "family, friends, community and volunteering"),
    "wellbeing": ("wellbeing", "health, meditation and relaxing"),
}
"""By the model's label: what a theme calls the area, and what it holds."""
NO_PASTIMES = ("home", "shopping", "work", "replies", "people", "wellbeing", "animals")
"""What happens to somebody in these areas shows no taste."""


def answer(job: GatherThemes) -> Themes:
    named = {n: card for n, card in enumerate(job.cards) if _names_a_thing(card)}
    areas = defaultdict[str, dict[int, ShownClaim]](dict)
    for (number, card), odds in zip(named.items(), _odds_of_areas([*named.values()]), strict=True):
        area = likeliest(odds)
        if odds[area] >= MIN_ODDS and (card.kind != "experience" or area not in NO_PASTIMES):
            areas[area][number] = card
    themes = (_theme(job.person, AREAS[area][0], cards) for area, cards in areas.items())
    return Themes(themes=[each for each in themes if each])


def _odds_of_areas(cards: Sequence[ShownClaim]) -> list[Odds]:
    """Two views must agree: the reader's of the whole card, and a sentence vector of its value."""
    from scipy.special import softmax

    likeness = embed([each.value for each in cards]) @ embed([held for _, held in AREAS.values()]).T
    by_value = softmax(likeness / TEMPERATURE, axis=1) if cards else []
    return [
        {area: math.sqrt(read[area] * odds) for area, odds in zip(AREAS, row, strict=True)}
        for read, row in zip(label_whole("theme", [c.text for c in cards]), by_value, strict=True)
    ]


def _names_a_thing(card: ShownClaim) -> bool:
    return bool(stems(card.value)) and len(card.text) <= MAX_CARD_CHARACTERS


def _theme(person: str, area: str, cards: dict[int, ShownClaim]) -> Theme | None:
    chosen = _distinct(cards)
    shown = [cards[n] for n in chosen]
    if len({each.conversation for each in shown}) < 2:
        return None
    dislikes = sum(each.kind == "dislike" for each in shown)
    heading = f"{person}'s tastes in {area}" if dislikes else f"{person} keeps returning to {area}"
    text = f"{heading[0].upper()}{heading[1:]}: {' '.join(each.text for each in shown)}"
    avoids = 2 * dislikes > len(shown)
    return Theme(scope=area, polarity="dislike" if avoids else "like", text=text, premises=chosen)


def _distinct(cards: dict[int, ShownClaim]) -> list[int]:
    """A few of each kind that name different things: the latest, one a conversation first."""
    chosen: list[int] = []
    for kind, most in MAX_LISTED.items():
        own = [n for n in reversed(cards) if cards[n].kind == kind]
        for _ in range(most):
            fresh = [n for n in own if not _repeats(cards[n], [cards[m] for m in chosen])]
            used = {cards[m].conversation for m in chosen}
            chosen += sorted(fresh, key=lambda n: cards[n].conversation in used)[:1]
    return sorted(chosen[:MAX_PREMISES])


def _repeats(card: ShownClaim, others: Sequence[ShownClaim]) -> bool:
    own = stems(card.value)
    return any(own <= stems(each.value) or stems(each.value) <= own for each in others)
