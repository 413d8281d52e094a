"""What the local analyst can recognise as a field without being told: common kinds of detail."""

from collections.abc import Sequence
from typing import NamedTuple

from distill.analysts.jobs.describe_case import (
    VERDICTS,
    Decision,
    DescribeCase,
    Description,
    Detail,
)
from distill.analysts.jobs.read_case import Question
from distill.analysts.local.read_case.excerpt import in_sentences, mentions
from distill.analysts.local.read_case.nouns import noun_phrases
from distill.analysts.local.read_case.verdicts import may_refuse, read_outcome
from distill.models.similarity import embed
from distill.text.amounts import CURRENCIES, find_quantities

REQUEST_GRANTED = "Was the request granted?"
MAX_SENTENCES = 12
MIN_LIKENESS = 0.6


class Attribute(NamedTuple):
    name: str
    question: str
    words: str = ""
    """Comma-separated: all of its values, or examples of them, or the units that it comes in."""
    is_number: bool = False

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(self.words.split(", "))


LISTED = (
    Attribute(
        "colour",
        "What colour is it?",
        "beige, black, blue, brown, green, grey, orange, pink, purple, red, white, yellow",
    ),
    Attribute("size", "Which size is it?", "small, medium, large"),
    Attribute(
        "material",
        "What is it made of?",
        "ceramic, cotton, glass, leather, linen, metal, plastic, silk, steel, wood, wool",
    ),
    Attribute(
        "plan",
        "Which plan or tier is the user on?",
        "basic, bronze, enterprise, gold, platinum, premium, pro, silver, standard",
    ),
    Attribute("cabin", "Which class is the ticket in?", "economy, business class, first class"),
    Attribute(
        "platform",
        "Which platform does the user have?",
        "Android, iPad, iPhone, Linux, Mac, Windows",
    ),
    Attribute(
        "weekday",
        "Which day of the week is it for?",
        "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday",
    ),
)
OPEN = (
    Attribute(
        "profession",
        "What is the user's profession?",
        "accountant, artist, chef, electrician, engineer, farmer, firefighter, journalist, lawyer, "
        "lecturer, pensioner, pharmacist, physician, pilot, plumber, soldier, student",
    ),
    Attribute(
        "place",
        "Which city or country is it for?",
        "Bangkok, Berlin, Brazil, Cairo, Canada, Chicago, Delhi, France, Italy, Japan, London, "
        "Madrid, Seattle, Sydney",
    ),
    Attribute(
        "item",
        "Which item is it about?",
        "bed, bike, camera, chair, dishwasher, headphones, jacket, kettle, laptop, oven, printer, "
        "shoes, table, television, trousers, wardrobe",
    ),
)
MEASURED = (
    Attribute("minutes", "How many minutes was it?", "minutes, hours", is_number=True),
    Attribute("days", "How many days was it?", "days, weeks", is_number=True),
    Attribute("months", "How many months was it?", "months, years", is_number=True),
    Attribute("kilograms", "How many kilograms is it?", "grams, kilograms", is_number=True),
    Attribute("kilometres", "How many kilometres is it?", "kilometres, miles", is_number=True),
    Attribute(
        "amount",
        "How much money is it?",
        ", ".join([*CURRENCIES.values(), "pounds"]),
        is_number=True,
    ),
)


def answer(job: DescribeCase) -> Description:
    sentences = in_sentences(job.lines)
    found = attributes_in([each.text for each in sentences if each.role == "user"])
    details = [
        Detail(name=each.name, question=each.question, is_number=each.is_number, value=value)
        for each, value in found.items()
    ]
    # A group gets an outcome only if somebody was refused, so grants need not be read here.
    question, decision = Question("outcome", REQUEST_GRANTED, VERDICTS), None
    if may_refuse(sentences):
        outcome = read_outcome(question, sentences, "A user makes a request")
        if outcome and outcome.value == "refused":
            decision = Decision(question=REQUEST_GRANTED, value="refused")
    return Description(name=None, about=None, details=details, decision=decision)


def attributes_in(sentences: Sequence[str]) -> dict[Attribute, str]:
    """The attributes that a user's sentences mention, each with the words that do."""
    sentences = sentences[:MAX_SENTENCES]
    text = " ".join(sentences)
    found = {each: v for each in LISTED for v in each.values if mentions(text, v)}
    for quantity in find_quantities(text):
        words = text[quantity.start : quantity.end]
        found |= {each: words for each in MEASURED if quantity.unit in each.values}
    if phrases := [phrase for each in sentences for phrase in noun_phrases(each)]:
        vectors = embed(phrases)
        for each in OPEN:
            likeness = (vectors @ embed(each.values).T).max(axis=1)
            if likeness.max() >= MIN_LIKENESS:
                found[each] = phrases[int(likeness.argmax())]
    return found


def listed_values(question: str) -> tuple[str, ...]:
    """The values of the attribute that this question asks for, if they are known in advance."""
    return next((each.values for each in LISTED if each.question == question), ())
