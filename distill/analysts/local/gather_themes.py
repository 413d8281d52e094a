"""The local analyst's themes: what a person's cards name in one area, as one sentence."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from distill.analysts.jobs.gather_themes import GatherThemes, Theme, Themes
from distill.analysts.jobs.shown_claim import ShownClaim
from distill.analysts.local.read_cards.marking import Odds, label_whole, likeliest
from distill.analysts.local.read_cards.third_person import as_sentence
from distill.models.entailment import entail
from distill.models.similarity import embed
from distill.text.english.clauses import noun_phrase
from distill.text.english.grammar import is_base_verb, lemmas
from distill.text.english.lexicon import word_set
from distill.text.english.tense import Tense, tense_of
from distill.text.english.words import is_negated, stems, words
from distill.text.names import name_stems
from distill.wording import listed

MIN_ODDS = 0.45
MIN_ENTAILMENT = 0.5
MAX_ODDS_OF_THE_PAST = 0.3
TEMPERATURE = 0.05
MAX_VALUE_WORDS = 6
MAX_LISTED = {"like": 3, "activity": 2, "dislike": 2, "experience": 3}
MAX_PREMISES = 6
ENOUGH_WITHOUT_EXPERIENCES = 3
VERBS = {"like": "likes", "activity": "spends time on", "dislike": "dislikes"}
VERBS_OF_REPLIES = {"like": "asks for", "dislike": "does not want"}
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
NO_PASTIMES = ("home", "shopping", "work", "replies", "tech", "wellbeing", "animals")
"""What happens to somebody in these areas shows no taste."""
PASTIMES = ("screen", "music", "books", "games", "sport", "outdoors", "arts", "animals")
FREE_TIME = "their free time"
"""Gathers the pastimes of those areas that have no theme of their own."""
FRAME = " ".join(
    ["keeps returning has told", FREE_TIME, *VERBS.values(), *VERBS_OF_REPLIES.values()]
    + [name for name, _ in AREAS.values()]
)
"""The words of a theme that are not its premises' own."""
_SPEAKER = word_set("i me my we us our")
_PRONOUNS = _SPEAKER | word_set("you your it its this that they them these those")


def answer(job: GatherThemes) -> Themes:
    phrased = {n: replace(card, value=_phrase(card)) for n, card in enumerate(job.cards)}
    named = {n: card for n, card in phrased.items() if card.value}
    areas = defaultdict[str, dict[int, ShownClaim]](dict)
    for (number, card), odds in zip(named.items(), _odds_of_areas([*named.values()]), strict=True):
        area = likeliest(odds)
        shows_a_taste = card.kind != "experience" or area not in NO_PASTIMES
        if odds[area] >= MIN_ODDS and shows_a_taste and _is_told(job.person, card, area):
            areas[area][number] = card
    themes = {area: _theme(job.person, AREAS[area][0], cards) for area, cards in areas.items()}
    lone = [areas[area] for area, theme in themes.items() if not theme and area in PASTIMES]
    rest = {n: card for cards in lone for n, card in cards.items() if card.kind != "experience"}
    return Themes(themes=[*filter(None, [*themes.values(), _theme(job.person, FREE_TIME, rest)])])


def _is_told(person: str, card: ShownClaim, area: str) -> bool:
    """Whether the card shows what a theme would say of it. A bare title does not show its area."""
    is_title = stems(card.value) <= name_stems(f"the {card.value}")
    if is_title and not stems(card.text) & stems(" ".join(AREAS[area])):
        return False
    if card.kind != "experience" and area != "replies" and not _is_own_and_current(card):
        return False
    if card.kind not in VERBS_OF_REPLIES or area == "replies":
        return not is_negated(card.text) or area == "replies"
    said = f"{person} {VERBS[card.kind]} {card.value}."
    return entail([(card.text, said)])[0].entailment >= MIN_ENTAILMENT


def _is_own_and_current(card: ShownClaim) -> bool:
    """Not praise for what somebody else does, a plan, or a pastime of long ago."""
    _, is_quoted, said = card.values.said.rpartition(': "')
    is_own = not is_quoted or not _SPEAKER.isdisjoint(words(said.lower().replace("'", " ")))
    is_planned = tense_of(said) == Tense.FUTURE and card.kind == "activity"
    return (
        is_own
        and not is_planned
        and label_whole("change", [said])[0]["past"] < MAX_ODDS_OF_THE_PAST
    )


def _odds_of_areas(cards: Sequence[ShownClaim]) -> list[Odds]:
    """Two views must agree: the reader's of the whole card, and a sentence vector of its value."""
    from scipy.special import softmax

    likeness = embed([each.value for each in cards]) @ embed([held for _, held in AREAS.values()]).T
    by_value = softmax(likeness / TEMPERATURE, axis=1) if cards else []
    return [
        {area: math.sqrt(read[area] * odds) for area, odds in zip(AREAS, row, strict=True)}
        for read, row in zip(label_whole("theme", [c.text for c in cards]), by_value, strict=True)
    ]


def _phrase(card: ShownClaim) -> str:
    """Its value as it can stand in a list: a short noun phrase with no "I" or "it", or nothing."""
    first, _, rest = card.value.partition(" ")
    is_the_verb = is_base_verb(first) and first.lower() not in words(card.text.lower())  # retold
    value = noun_phrase(rest if is_the_verb else card.value)
    said = words(value.lower())
    if not 0 < len(said) <= MAX_VALUE_WORDS or not _PRONOUNS.isdisjoint(said):
        return ""
    only_opens = lemmas(said[0]) or said[0] in ("a", "an", "the")
    is_name = name_stems(f"the {card.text[1:]}") & stems(said[0] if said[0] != "the" else value)
    return value.lower() if value[1:].islower() and only_opens and not is_name else value


def _theme(person: str, area: str, cards: dict[int, ShownClaim]) -> Theme | None:
    chosen = _distinct(cards)
    shown = [cards[n] for n in chosen]
    if len({each.conversation for each in shown}) < 2:
        return None
    if all(each.kind == "experience" for each in shown) and len(shown) < MAX_LISTED["experience"]:
        return None
    dislikes = sum(each.kind == "dislike" for each in shown)
    polarity: Literal["like", "dislike"] = "dislike" if 2 * dislikes > len(shown) else "like"
    return Theme(scope=area, polarity=polarity, text=_worded(person, area, shown), premises=chosen)


def _worded(person: str, area: str, cards: Sequence[ShownClaim]) -> str:
    def named(kind: str) -> str:
        return listed([_item(each, area) for each in cards if each.kind == kind], "and")

    verbs = VERBS_OF_REPLIES if area == "replies" else VERBS
    told = [f"{verb} {things}" for kind, verb in verbs.items() if (things := named(kind))]
    if not told:
        return as_sentence(f"{person} keeps returning to {area}, with {named('experience')}")
    told += [f"has told of {things}"] if (things := named("experience")) else []
    return as_sentence(
        f"in {area}, {person} " + ", and ".join(filter(None, [", ".join(told[:-1]), told[-1]]))
    )


def _item(card: ShownClaim, area: str) -> str:
    value = f'"{card.value}"' if area == "replies" else card.value
    return f"{value} ({card.scope})" if card.scope and card.kind in VERBS_OF_REPLIES else value


def _distinct(cards: dict[int, ShownClaim]) -> list[int]:
    """A few of each kind that name different things: the latest, one a conversation first."""
    chosen: list[int] = []
    for kind, most in MAX_LISTED.items():
        own = [n for n in reversed(cards) if cards[n].kind == kind]
        is_enough = len(chosen) >= ENOUGH_WITHOUT_EXPERIENCES
        if kind == "experience" and is_enough and len({cards[n].conversation for n in chosen}) > 1:
            break
        for _ in range(most):
            fresh = [n for n in own if not _repeats(cards[n], [cards[m] for m in chosen])]
            used = {cards[m].conversation for m in chosen}
            chosen += sorted(fresh, key=lambda n: cards[n].conversation in used)[:1]
    return sorted(chosen[:MAX_PREMISES])


def _repeats(card: ShownClaim, others: Sequence[ShownClaim]) -> bool:
    own = stems(card.value)
    return any(own <= stems(each.value) or stems(each.value) <= own for each in others)
