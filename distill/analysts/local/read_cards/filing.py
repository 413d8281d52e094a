"""Choosing the subject under which a fact is filed."""

import re

from distill.analysts.jobs.subjects import SUBJECTS
from distill.analysts.local.read_cards.classifier import classifier
from distill.analysts.local.second_opinion import odds_that
from distill.text.dates import mentions_date
from distill.text.figures import codes, figures
from distill.text.names import name_stems

SURE = 0.7
MIN_ODDS = 0.1
RECOGNISED = 0.3
CONFIRMED = 0.5
FALLBACK = "life.experience"
TESTS = {
    "identity.birth": "This text gives someone's age or date of birth.",
    "identity.document": "This text mentions a passport, licence, permit or visa.",
    "home.residence": "This text is about where someone lives.",
    "home.move": "This text is about moving house.",
    "work.job": "This text is about someone's job or employer.",
    "people.status": "This text is about marriage or a romantic relationship.",
    "people.pet": "This text is about a pet.",
    "health.allergy": "Someone has an allergy or intolerance.",
    "health.condition": "This text is about an illness, injury or disability.",
    "health.medication": "This text is about medicine.",
    "health.diet": "This text is about what someone eats or drinks.",
    "health.treatment": "This text is about medical treatment.",
    "money.claim": "This text is about an insurance claim, an accident or fraud.",
    "plans.travel": "This text mentions a trip or a destination.",
    "plans.occasion": "This text is about a party, ceremony or special event.",
    "work.education": "This text is about studying or schooling.",
    "belongings.vehicle": "This text is about a car, bike or boat.",
    "support.problem": "Something is not working or has gone wrong.",
    "support.resolution": "A problem has been fixed.",
}
"""Subjects that replace other cards, are always shown to an agent, or open or close an event."""
_STREET = re.compile(r"\d{1,5} (?:[A-Z][a-z]+ ?){2,4}, [A-Z]")
_PLACE = re.compile(r"\b(?:to|in) (?!(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec))[A-Z]")
_PHONE = re.compile(r"\+?\(?\d[\d ()-]{6,}\d")


def subject_for(text: str) -> str:
    """The likeliest subject that stands up to a check. The text is in the first person."""
    if any("@" in code for code in codes(text)):
        return "contact.email"
    if _STREET.match(text):
        return "home.residence"
    plain = _with_plain_codes(text)
    odds = classifier("subjects")([plain])[0]
    for subject in sorted(odds, key=lambda each: -odds[each])[:3]:
        if odds[subject] < MIN_ODDS or not _has_its_form(subject, text):
            continue
        is_journey = subject == "plans.travel" and _PLACE.search(text) and mentions_date(text)
        test = None if is_journey else TESTS.get(subject)
        if not test or odds[subject] >= SURE or odds_that(test, plain) >= CONFIRMED:
            return subject
    return "money.account" if codes(text) else FALLBACK


def has_a_subject(text: str) -> bool:
    """Whether it is recognisably of a kind that is worth keeping."""
    return max(classifier("subjects")([text])[0].values()) >= RECOGNISED


def is_of_the_profile(text: str) -> bool:
    """Whether it plainly says who somebody is: their family, health, home or work."""
    odds = classifier("subjects")([text])[0]
    return any(SUBJECTS[each].profile and odds[each] >= CONFIRMED for each in odds)


def _with_plain_codes(text: str) -> str:
    """Which identifier it is has no bearing on the subject, so a desk's template is judged once."""
    for code in codes(text):
        text = text.replace(code, re.sub(r"\d", "7", re.sub(r"[A-Z]", "K", code)))
    return text


def _has_its_form(subject: str, text: str) -> bool:
    match subject:
        case "contact.email":
            return False
        case "contact.phone":
            is_called_so = re.search(r"phone|mobile|cell|call|text|reach|number", text, re.I)
            is_other = re.search(
                r"\b(?!new|best|contact|phone|mobile|cell|my)\w+ number", text, re.I
            )
            return bool(_PHONE.search(text) and is_called_so and not is_other)
        case "identity.name":
            return bool(name_stems(text)) and bool(
                re.search(r"name|^i'?m |^i am |go by", text, re.I)
            )
        case "identity.birth":
            return bool(figures(text))
        case "home.residence":
            return bool(name_stems(text))
    return True
