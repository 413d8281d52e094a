"""The local analyst's guess at what a name or a description stands for.

A term is compared by meaning with examples of each type, and the words around it tip the scales.
Each distinct term is read once, by the small model that is loaded anyway.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from distill import lexicon
from distill.models.encoders import Vectors
from distill.models.local.similarity import embed

Type = Literal["person", "animal", "place", "organisation", "thing"]

NEAREST_EXAMPLES = 3

_NAMES: dict[Type | None, str] = {
    "person": """
        Sarah, Michael, Priya, Chen Wei, Ahmed, Olga, Tom Baker, Maria Lopez, Kenji, Fatima, Luca,
        Jenny, Robert Hughes, Amara, Patel, Nguyen, Dave, Sophie Martin, Mozart, Emily
    """,
    "place": """
        Paris, Denver, Japan, Brazil, Texas, Cairo, Lake Como, the Alps, Brooklyn, Kyoto, Scotland,
        Oak Street, Central Park, Heathrow Airport, Sydney, Kenya, Portland, Manchester,
        Yellowstone, Oregon, Lisbon, West Coast
    """,
    "organisation": """
        Google, Walmart, Lufthansa, Barclays, Verizon, Red Cross, Harvard, FedEx, IRS, Allianz
        Insurance, Hilton, Starbucks, Real Madrid, Chicago Bulls, Acme Corp, NHS, Hertz, City
        Hospital, Adidas, Vanguard, Spotify, Mutual Bank
    """,
    "thing": """
        iPhone, Toyota Corolla, Star Wars, Minecraft, Ibuprofen, Python, Visa card, Xbox, Moby Dick,
        Premium Plan, Excel, Lipitor, Christmas, World Cup, Monopoly, Ford Focus, WiFi, Kindle, The
        Matrix, Gold Membership, Roth IRA, Jazz Festival
    """,
}
_NOUNS: dict[Type | None, str] = {
    "person": """
        dentist, therapist, cardiologist, sister, boss, friends, kids, parents, plumber, teammates,
        professor, agent, baby, family, students, barber
    """,
    "animal": "dog, cat, puppy, kitten, horse, parrot, pets, rabbit, lizard, goldfish",
    "place": "house, apartment, office, garden, hometown, neighbourhood, kitchen, studio, farm",
    "organisation": "bank, employer, school, company, team, gym, church, band, insurer, shop, club",
    "thing": """
        car, passport, laptop, phone, credit card, mortgage, bike, guitar, prescription, flight,
        insurance policy, subscription, savings account, camera, visa, sofa, router, ring, novel,
        painting, knee, wedding, thesis, loan, licence, booking, boiler, medication, order, shoes
    """,
    None: """
        life, time, way, mind, heart, day, goal, dream, idea, feelings, passion, journey, best,
        name, question, favourite, experience, thoughts, plan, part, side, end, skills, energy,
        problem, future, support, fault, pleasure, options, work, stuff, progress, spirit, style,
        email address, phone number, date of birth, details, schedule, story, face, focus, chance,
        memories, health, confidence, hobby, routine, world, place, love, childhood, request
    """,
}


def _ends(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split())}) $", re.IGNORECASE)


_BEFORE: tuple[tuple[Type, float, re.Pattern[str]], ...] = (
    ("place", 0.12, _ends("in near around visit visited visiting")),
    ("place", 0.04, _ends("to from")),
    ("organisation", 0.08, _ends("at calling joined through")),
    ("person", 0.12, _ends("hi hey hello dear thanks I'm I’m am named met")),
    ("thing", 0.08, _ends("a an my your play playing played watch watched read reading take")),
    ("thing", 0.2, re.compile('["“]$')),
)
_HEADS: dict[Type, frozenset[str]] = {
    "place": lexicon.word_set("""
        airport ave avenue bay beach boulevard bridge canyon city county drive island lake lane
        mountains park rd river road square station street valley
    """),
    "organisation": lexicon.word_set("""
        academy agency air airlines airways association bank cafe clinic club co college company
        corp council department financial foundation group hospital hotel inc inn institute
        insurance llc ltd mutual pharmacy restaurant school services tours university
    """),
}


class Term(NamedTuple):
    text: str
    """A name, or "my" and a noun."""
    before: str = ""
    after: str = ""


def guess_types(terms: Sequence[Term]) -> list[Type | None]:
    guesses = {term: _by_its_words(term.text) for term in terms}
    open_ = [term for term, guess in guesses.items() if not guess]
    vectors = embed([term.text.removeprefix("my ") for term in open_])
    guesses |= {term: _by_meaning(term, v) for term, v in zip(open_, vectors, strict=True)}
    return [guesses[term] for term in terms]


def _by_its_words(text: str) -> Type | None:
    words = [word.rstrip(".") for word in text.casefold().split()]
    if text.startswith("my "):
        return "person" if words[-1] in lexicon.RELATIVES | lexicon.ACQUAINTANCES else None
    if words[0] in lexicon.TITLES:
        return "person"
    ends = (words[-1], words[0]) if len(words) > 1 else ()
    return next((kind for word in ends for kind, heads in _HEADS.items() if word in heads), None)


def _by_meaning(term: Term, vector: Vectors) -> Type | None:
    is_name = not term.text.startswith("my ")
    scores = {}
    for kind, examples in _examples(is_name).items():
        nearest = np.sort(examples @ vector)[-NEAREST_EXAMPLES:]
        scores[kind] = float(nearest.mean() + nearest[-1]) / 2
    for kind, weight, cue in _BEFORE:
        if cue.search(term.before):
            scores[kind] += weight
    return max(scores, key=scores.__getitem__)


@cache
def _examples(of_names: bool) -> dict[Type | None, Vectors]:
    lists = _NAMES if of_names else _NOUNS
    return {kind: embed(" ".join(text.split()).split(", ")) for kind, text in lists.items()}
