"""The local analyst's themes. It writes no prose, but lists what a person named in one area."""

import math
from collections import defaultdict
from collections.abc import Sequence

from distill.analysts.jobs.gather_themes import GatherThemes, Theme, Themes
from distill.analysts.jobs.shown_claim import ShownClaim
from distill.analysts.local.read_cards.marking import Odds, label_whole, likeliest
from distill.models.similarity import embed
from distill.text.english.grammar import is_noun
from distill.text.english.words import is_content, stems
from distill.wording import listed

MIN_ODDS = 0.35
TEMPERATURE = 0.05
MAX_VALUE_WORDS = 4
MAX_LISTED = {"like": 3, "activity": 2, "experience": 2, "dislike": 2}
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
VERBS = {
    "like": "likes",
    "activity": "keeps up",
    "experience": "has talked about",
    "dislike": "avoids",
}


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
    """A short noun phrase, and not a scrap of a clause."""
    said = card.value.split()
    said = said[1:] if said and said[0].lower() in ("a", "an", "the") else said
    is_plain = all(is_content(word) and word.replace("-", "").isalnum() for word in said)
    is_whole = bool(said) and (is_noun(said[-1]) or said[-1].endswith("ing") or said[-1].istitle())
    return is_plain and is_whole and len(said) <= MAX_VALUE_WORDS


def _theme(person: str, area: str, cards: dict[int, ShownClaim]) -> Theme | None:
    chosen = _distinct(cards)
    shown = [cards[n] for n in chosen]
    if len({each.conversation for each in shown}) < 2:
        return None
    clauses = [
        f"{verb} {listed(things, 'and')}"
        for kind, verb in VERBS.items()
        if (things := [_quoted(each) for each in shown if each.kind == kind])
    ]
    avoids = 2 * sum(each.kind == "dislike" for each in shown) > len(shown)
    text = f"In {area}, {person} {'; '.join(clauses)}."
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
    return sorted(chosen[:8])


def _repeats(card: ShownClaim, others: Sequence[ShownClaim]) -> bool:
    own = stems(card.value)
    return any(own <= stems(each.value) or stems(each.value) <= own for each in others)


def _quoted(card: ShownClaim) -> str:
    return f"“{card.value}”" + (f" ({card.scope})" if stems(card.scope) else "")
