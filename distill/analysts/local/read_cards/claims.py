"""The model's labels as the fields of a claim."""

import re
from typing import cast

from distill.analysts.jobs.read_cards import Change, Claim, Kind
from distill.analysts.jobs.subjects import GENERAL, SUBJECTS, TASTE
from distill.analysts.local.read_cards.marking import Mark
from distill.analysts.local.read_cards.people import Person
from distill.analysts.local.read_cards.third_person import as_sentence
from distill.analysts.local.read_cards.wording import Scene, worded
from distill.analysts.local.read_cards.worth import MIN_ODDS_OF_A_SUBJECT
from distill.text.english.clauses import only_names_a_possession
from distill.text.english.grammar import is_past_verb
from distill.text.english.words import is_negated, stems, words
from distill.text.names import find_names

SURE = 0.8
SURE_WORTH = 0.7
MIN_ODDS_OF_A_POLARITY = 0.6
MIN_ODDS_OF_A_CHANGE = 0.6
MAY_END_A_CARD = 0.4
"""The least worth. Below it, a claim is kept only for its figure."""
NAME = "identity.name"
_I_AM = re.compile(r"^I(?:['’]m| am) ")


def claim_of(mark: Mark, person: Person, scene: Scene) -> Claim:
    leans = scene.leant_on_by(mark)
    kind = "choice" if _accepts_an_offer(mark, scene) else _kind(mark)
    named = scene.asked_about if leans else {}
    value = mark.parts.get("value") or mark.quote
    if kind == "fact":
        subject = _subject(mark)
        key = mark.parts.get("attribute") or named.get("attribute") or subject.split(".")[1]
        # A question holds words by which its answer is searched for.
        scope = scene.before if scene.before.endswith(("?", "？")) else None
    else:
        value = named.get("value") or value
        subject, key, scope = TASTE, mark.parts.get("attribute") or value, mark.parts.get("scope")
    change = mark.label("change") if mark.is_sure_of("change", MIN_ODDS_OF_A_CHANGE) else "none"
    if change == "ended" and mark.worth < MAY_END_A_CARD:
        change = "update"  # which ends only an earlier figure for the same thing
    is_sure = mark.worth >= SURE_WORTH and mark.is_sure_of(
        "subject" if kind == "fact" else "kind", SURE
    )
    is_sure = is_sure or (subject == NAME and _gives_only_a_name(mark.quote))
    is_a_remark = (
        mark.label("kind") in ("like", "dislike") and scene.is_english and not _is_lived(mark)
    )
    return Claim(
        message=scene.turn.number,
        quote=mark.quote,
        kind=kind,
        text=worded(mark, person, scene),
        subject=subject,
        key=key,
        value=value,
        person=person.name,
        relationship=person.relationship,
        scope=scope,
        change=None if change == "none" else cast(Change, change),
        lasting=is_sure and (mark.label("term") == "forever" or mark.label("kind") == "dont"),
        sure=is_sure
        and not is_a_remark
        and not (leans and not named)
        and bool(stems(value) or kind == "fact"),
    )


def contact_of(mark: Mark, firm: str, scene: Scene) -> Claim:
    """From the words in which an agent says for whom it speaks."""
    about = f' about "{scene.errand}"' if scene.errand else ""
    return Claim(
        message=scene.turn.number,
        quote=mark.quote,
        kind="fact",
        text=as_sentence(f"{scene.client} contacted {firm}{about}"),
        subject="people.contact",
        key=firm,
        value=firm,
        sure=False,
    )


def _subject(mark: Mark) -> str:
    """A wrong subject with one value would end the true card."""
    subject = mark.label("subject")
    if _gives_only_a_name(mark.quote):
        return NAME
    if SUBJECTS[subject].holds != "many" and mark.worth < MAY_END_A_CARD:
        return GENERAL
    return subject if mark.is_sure_of("subject", MIN_ODDS_OF_A_SUBJECT) else GENERAL


def _gives_only_a_name(quote: str) -> bool:
    """The model files "I'm Crystal" by what the name suggests."""
    rest = _I_AM.sub("", quote)
    return rest != quote and [each.text for each in find_names(quote)] == [rest]


def _accepts_an_offer(mark: Mark, scene: Scene) -> bool:
    """ "That is great" or "Friday would be perfect", with no "I" and no past, tells no taste."""
    is_offered = scene.leant_on_by(mark) and not scene.before.endswith("?")
    is_offered = is_offered and len(stems(mark.quote)) <= 1 and not is_negated(mark.quote)
    is_praise = scene.is_english and mark.label("kind") == "like" and not _is_lived(mark)
    return is_praise and (is_offered or not {"would", "will"}.isdisjoint(words(mark.quote)))


def _is_lived(mark: Mark) -> bool:
    """Whether the speaker puts themselves into it, or tells of the past."""
    said = words(mark.quote.lower().replace("’", " ").replace("'", " "))
    return not {"i", "im", "my", "we", "me"}.isdisjoint(said) or any(map(is_past_verb, said))


def _kind(mark: Mark) -> Kind:
    """In doubt it is a fact that they said so, where a wrong polarity would mislead."""
    odds = mark.odds["kind"]
    if mark.label("kind") == "choice":
        return "choice"
    if only_names_a_possession(mark.quote):
        return "fact"
    if odds["like"] + odds["do"] >= MIN_ODDS_OF_A_POLARITY:
        return "like"
    return "dislike" if odds["dislike"] + odds["dont"] >= MIN_ODDS_OF_A_POLARITY else "fact"
