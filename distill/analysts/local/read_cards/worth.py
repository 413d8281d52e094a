"""Whether a marked claim is worth a card.

The bar is lowest where a miss costs most: for who somebody is, what they like, and the details of
their records.
"""

from distill.analysts.jobs.subjects import SUBJECTS
from distill.analysts.local.read_cards.marking import Mark
from distill.analysts.local.read_cards.wording import Scene
from distill.text.amounts import CURRENCIES
from distill.text.english.words import words
from distill.text.figures import codes, figures
from distill.text.names import name_stems

PROPOSED = 0.2
PROPOSED_AT_A_DESK = 0.03
"""The least worth in its message at which a claim is looked at."""
OF_THE_PERSON = {"user": 0.45, "friend": 0.7, "assistant": 0.7}
OF_THE_REST = {"user": 0.8, "friend": 0.87, "assistant": 0.95}
"""By who speaks. Friends say far more about themselves than is worth keeping."""
OF_A_CHOICE = 0.55
OF_AN_ANSWER = 0.6
OF_AN_ODD_FACT = 0.95
"""One that fits no subject is mostly chatter."""
MIN_ODDS_OF_A_SUBJECT = 0.3
SURELY_A_FACT = 0.7
SHORT_MESSAGE_CHARACTERS = 160
"""What is said to or by an assistant in so few words is mostly said for a reason."""
MAX_FIGURES_OF_AN_OFFER = 2


def is_worth_keeping(mark: Mark, role: str, scene: Scene) -> bool:
    if scene.at_a_desk and (figures(mark.quote) or name_stems(f"a {mark.quote}")):
        return True
    if mark.label("kind") == "choice":
        return mark.worth >= OF_A_CHOICE
    if scene.leant_on_by(mark):
        return mark.worth >= OF_AN_ANSWER and not _fills_a_form(mark, role, scene)
    return mark.worth >= _bar(mark, role, len(scene.turn.text) <= SHORT_MESSAGE_CHARACTERS)


def is_on_record(sentence: Mark, role: str, text: str) -> bool:
    """Whether a sentence at a desk counts for its figure alone, which the model often passes over.

    All that a user states does. From an agent, a code or a sum does, but not a list of prices.
    """
    if text[sentence.span.end :].startswith("?") or sentence.label("kind") != "fact":
        return False
    has_a_sum = any(sign in sentence.quote for sign in CURRENCIES)
    is_one_offer = has_a_sum and len(figures(sentence.quote)) <= MAX_FIGURES_OF_AN_OFFER
    return role == "user" or bool(codes(sentence.quote)) or is_one_offer


def _bar(mark: Mark, role: str, is_short: bool) -> float:
    changes_a_card = mark.label("change") in ("update", "ended", "correction")
    if mark.odds["kind"]["fact"] < SURELY_A_FACT or changes_a_card or codes(mark.quote):
        return OF_THE_PERSON[role]
    if not mark.is_sure_of("subject", MIN_ODDS_OF_A_SUBJECT):
        return OF_THE_REST[role] if is_short else OF_AN_ODD_FACT
    is_personal = SUBJECTS[mark.label("subject")].profile and role != "assistant"
    return (OF_THE_PERSON if is_personal or (is_short and role != "friend") else OF_THE_REST)[role]


def _fills_a_form(mark: Mark, role: str, scene: Scene) -> bool:
    """An answer to "which venue?" serves that search. One to "your allergies?" is the user's."""
    if role != "user" or mark.label("kind") != "fact" or scene.at_a_desk or not scene.is_english:
        return False
    asked = {word.lower() for word in words(scene.before)}
    subject = mark.label("subject")
    is_plan = subject.startswith("plans.") or not mark.is_sure_of("subject", MIN_ODDS_OF_A_SUBJECT)
    is_anothers_name = subject == "identity.name" and "of" in asked
    return (is_plan or is_anothers_name) and "your" not in asked and not codes(mark.quote)
