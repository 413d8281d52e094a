"""Whether a marked claim is worth a card.

The bar is lowest where a miss costs most: for who somebody is, what they like, and the details of
their records.
"""

from datetime import date

from distill.analysts.jobs.read_cards import OUTDATING
from distill.analysts.jobs.subjects import SUBJECTS
from distill.analysts.local.read_cards.marking import Mark
from distill.analysts.local.read_cards.wording import Scene
from distill.text.amounts import CURRENCIES
from distill.text.dates import resolve_dates
from distill.text.english.clauses import is_question
from distill.text.english.grammar import is_imperative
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
DATED = ("plans.travel", "plans.appointment", "plans.occasion", "work.education")
ANY_DAY = date(2000, 1, 1)


def is_worth_keeping(mark: Mark, role: str, scene: Scene) -> bool:
    if scene.at_a_desk and (figures(mark.quote) or name_stems(f"a {mark.quote}")):
        return True
    if not scene.at_a_desk and is_exact(mark, role, scene.turn.text, at_a_desk=False):
        return True
    if mark.label("kind") == "choice":
        return mark.worth >= OF_A_CHOICE
    if scene.leant_on_by(mark):
        return mark.worth >= OF_AN_ANSWER and not _is_a_passing_answer(mark, role, scene)
    return mark.worth >= _bar(mark, role, len(scene.turn.text) <= SHORT_MESSAGE_CHARACTERS)


def is_exact(sentence: Mark, role: str, text: str, at_a_desk: bool) -> bool:
    """Whether a sentence counts for its figure or date alone, which the model may pass over.

    At a desk any figure of the user's does, and an agent's code or sum, but not a list of prices.
    Elsewhere, in a short message, a code does, or a user's dated plan or order.
    """
    said = sentence.quote
    if text.startswith("?", sentence.span.end) or is_question(said):
        return False
    if not at_a_desk:
        if role == "friend" or len(text) > SHORT_MESSAGE_CHARACTERS:
            return False
        if is_imperative(said):
            is_choice = sentence.label("kind") == "choice" and "me" in words(said)
            return role == "user" and is_choice
        is_plan = sentence.label("subject") in DATED and said.lower().startswith(("i ", "we "))
        return bool(codes(said) or (role == "user" and is_plan and resolve_dates(said, ANY_DAY)))
    has_a_sum = any(sign in said for sign in CURRENCIES)
    is_one_offer = has_a_sum and len(figures(said)) <= MAX_FIGURES_OF_AN_OFFER
    is_telling = (role == "user" and figures(said)) or codes(said) or is_one_offer
    return bool(is_telling) and sentence.label("kind") == "fact"


def _bar(mark: Mark, role: str, is_short: bool) -> float:
    changes_a_card = mark.label("change") in OUTDATING
    if mark.odds["kind"]["fact"] < SURELY_A_FACT or changes_a_card or codes(mark.quote):
        return OF_THE_PERSON[role]
    if not mark.is_sure_of("subject", MIN_ODDS_OF_A_SUBJECT):
        return OF_THE_REST[role] if is_short else OF_AN_ODD_FACT
    is_personal = SUBJECTS[mark.label("subject")].profile and role != "assistant"
    return (OF_THE_PERSON if is_personal or (is_short and role != "friend") else OF_THE_REST)[role]


def _is_a_passing_answer(mark: Mark, role: str, scene: Scene) -> bool:
    """An answer to "which venue?" serves that search. One to "your allergies?" is the user's."""
    if role == "friend":  # friends do not answer in order, so the question must name the thing
        return not scene.asked_about
    if role != "user" or mark.label("kind") != "fact" or scene.at_a_desk or not scene.is_english:
        return False
    asked = {word.lower() for word in words(scene.before)}
    subject = mark.label("subject")
    is_plan = subject.startswith("plans.") or not mark.is_sure_of("subject", MIN_ODDS_OF_A_SUBJECT)
    is_anothers_name = subject == "identity.name" and "of" in asked
    return (is_plan or is_anothers_name) and "your" not in asked and not codes(mark.quote)
