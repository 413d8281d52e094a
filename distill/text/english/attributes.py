"""Common kinds of detail, such as a colour or a duration, and the words that give them."""

from typing import NamedTuple

from distill.text.amounts import CURRENCIES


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


def listed_values(question: str) -> tuple[str, ...]:
    """The values of the attribute that this question asks for, if they are known in advance."""
    return next((each.values for each in LISTED if each.question == question), ())
