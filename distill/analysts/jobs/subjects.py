"""What a fact can be about. Both analysts file each fact under one of these subjects."""

from typing import Literal, NamedTuple

from distill.memory import Memory

Holds = Literal["fixed", "one", "few", "many"]


class Subject(NamedTuple):
    holds: Holds
    """How many values are true at once. fixed: one, for life. one: the latest. few: several,
    unless a change is announced. many: a new value says nothing about the others."""
    importance: float
    profile: bool = False
    """Whether it says who the user is, and so may be resident."""
    episode: str | None = None
    """The kind of event that it is a part of."""
    gloss: str = ""
    """Other words that a search for it may use."""


TASTE = "life.taste"
GENERAL = "general.other"
"""For a fact that fits no other. Readers are not offered it, so that they choose where they can."""

SUBJECTS = {
    "identity.name": Subject("fixed", 0.8, profile=True, gloss="full name"),
    "identity.birth": Subject("fixed", 0.6, gloss="date of birth, age"),
    "identity.background": Subject("many", 0.6, profile=True),
    "identity.document": Subject("many", 0.8),
    "contact.phone": Subject("one", 0.6, gloss="phone number"),
    "contact.email": Subject("one", 0.6, gloss="email address"),
    "home.residence": Subject("one", 0.8, profile=True, gloss="home address, where they live"),
    "home.property": Subject("many", 0.5),
    "home.move": Subject("many", 0.7, episode="move"),
    "work.job": Subject("few", 0.8, profile=True, gloss="job title, current employer"),
    "work.details": Subject("many", 0.5),
    "work.education": Subject("many", 0.6, profile=True),
    "people.family": Subject("many", 0.7, profile=True),
    "people.status": Subject("few", 0.7, profile=True),
    "people.contact": Subject("many", 0.5),
    "people.pet": Subject("many", 0.7, profile=True, gloss="pet"),
    "health.allergy": Subject("many", 1.0, profile=True, gloss="allergy"),
    "health.condition": Subject("many", 0.8, profile=True, gloss="diagnosis, health condition"),
    "health.medication": Subject("many", 0.8, profile=True, gloss="medication"),
    "health.diet": Subject("few", 0.8, profile=True, gloss="diet"),
    "health.treatment": Subject("many", 0.7, episode="treatment"),
    "money.account": Subject("many", 0.6),
    "money.amount": Subject("many", 0.4),
    "money.cover": Subject("many", 0.6),
    "money.claim": Subject("many", 0.7, episode="claim"),
    "belongings.vehicle": Subject("many", 0.7, profile=True, gloss="car, vehicle"),
    "belongings.item": Subject("many", 0.4),
    "belongings.service": Subject("many", 0.5),
    "plans.travel": Subject("many", 0.7, episode="trip"),
    "plans.order": Subject("many", 0.6, episode="order"),
    "plans.appointment": Subject("many", 0.6, episode="appointment"),
    "plans.occasion": Subject("many", 0.6, episode="occasion"),
    "plans.goal": Subject("many", 0.5),
    "support.problem": Subject("many", 0.6, episode="problem"),
    "support.attempt": Subject("many", 0.4, episode="problem"),
    "support.promise": Subject("many", 0.6, episode="problem"),
    "support.resolution": Subject("many", 0.5, episode="problem"),
    "life.activity": Subject("many", 0.5),
    "life.experience": Subject("many", 0.3),
    TASTE: Subject("many", 0.5),
    GENERAL: Subject("many", 0.5),
}


def subject_of(memory: Memory) -> str:
    """The built-in one, which the card of a declared field has too."""
    if memory.kind != "card":
        return TASTE
    data = memory.data
    return str(data.get("subject") or f"{data['category']}.{data['subcategory']}")
