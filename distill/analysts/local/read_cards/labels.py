"""What the reader's model tells of each token. training/cards/README.md says what each means."""

from functools import cache

SUBJECTS = (
    *("identity.name", "identity.birth", "identity.background", "identity.document"),
    *("contact.phone", "contact.email", "home.residence", "home.property", "home.move"),
    *("work.job", "work.details", "work.education"),
    *("people.family", "people.status", "people.contact", "people.pet"),
    *("health.allergy", "health.condition", "health.medication", "health.diet", "health.treatment"),
    *("money.account", "money.amount", "money.cover", "money.claim"),
    *("belongings.vehicle", "belongings.item", "belongings.service"),
    *("plans.travel", "plans.order", "plans.appointment", "plans.occasion", "plans.goal"),
    *("support.problem", "support.attempt", "support.promise", "support.resolution"),
    *("life.activity", "life.experience"),
)
THEMES = (
    *("misc", "food", "travel", "screen", "music", "books", "games", "sport", "outdoors", "arts"),
    *("animals", "home", "shopping", "work", "tech", "replies", "people", "wellbeing"),
)
KINDS = ("fact", "like", "dislike", "do", "dont", "choice", "retract", "pretend", "real", "desk")
OF_A_SPAN = {
    "kind": KINDS,
    "subject": SUBJECTS,
    "theme": THEMES,
    "person": ("self", "other"),
    "context": ("alone", "leans"),
    "term": ("usual", "forever"),
    "change": ("none", "update", "ended", "correction", "addition", "past"),
}
FLAGS = ("person", "context", "term", "change")
"""The heads whose first label holds unless an example gives another."""
RELATIONS = ("apart", "same", "replaces", "unclear")
HEADS = {
    "span": ("outside", "begins", "inside"),
    "part": ("none", "value", "attribute", "scope", "relationship", "name"),
    **OF_A_SPAN,
    "relation": RELATIONS,
}
"""In the order of the model's outputs. The weights are fitted to it, so a change needs training."""


@cache
def columns(head: str) -> slice:
    start = sum(len(HEADS[each]) for each in list(HEADS)[: list(HEADS).index(head)])
    return slice(start, start + len(HEADS[head]))
