"""Reading a message that is not English. The model alone judges it, and its words are quoted."""

from collections.abc import Iterator
from typing import cast

from distill.analysts.jobs.read_cards import SELF, Change, Claim, Kind, Turn
from distill.analysts.local.read_cards.clauses import own_sentences
from distill.analysts.local.read_cards.marking import MarkedText, Opinion
from distill.analysts.local.read_cards.third_person import THE_USER, as_sentence

MIN_PEAK = 0.6
MIN_ODDS_OF_A_KIND = 0.7
_KINDS: dict[str, Kind] = {
    "fact": "fact",
    "like": "like",
    "dislike": "dislike",
    "do": "like",
    "dont": "dislike",
}
_CHANGES: dict[str, Change | None] = {"none": None, "ended": "update"}


def read_by_model(turn: Turn, marked: MarkedText, asked: str) -> Iterator[Claim]:
    """A whole sentence a claim, so that no negation or condition is lost."""
    for sentence in own_sentences(turn.text):
        opinion = marked.opinion_of(sentence)
        if not opinion or opinion.peak < MIN_PEAK:
            continue
        if opinion.label("kind") == "pretend":
            return
        # In doubt it is a fact that they said so, where a wrong polarity would mislead.
        is_sure = opinion.is_sure_of("kind", MIN_ODDS_OF_A_KIND)
        kind = _KINDS.get(opinion.label("kind") if is_sure else "fact")
        relationship = (
            SELF if opinion.label("person") == SELF else opinion.parts.get("relationship")
        )
        if kind and relationship and (turn.role == "user" or kind == "fact"):
            yield _claim(turn, sentence, kind, relationship, opinion, asked)


def _claim(
    turn: Turn, sentence: str, kind: Kind, relationship: str, opinion: Opinion, asked: str
) -> Claim:
    speaker = (turn.name or THE_USER) if turn.role == "user" else "the assistant"
    leans = asked and opinion.label("context") == "leans"
    frame = f'asked "{asked}", {speaker} answered' if leans else f"{speaker} said"
    subject, change = (
        opinion.label("subject") if kind == "fact" else "life.taste",
        opinion.label("change"),
    )
    return Claim(
        message=turn.number,
        quote=sentence,
        kind=kind,
        text=as_sentence(f'{frame}: "{sentence.rstrip(".。")}"'),
        subject=subject,
        key=opinion.parts.get("attribute") or subject.split(".")[1],
        value=opinion.parts.get("value") or sentence,
        person=opinion.parts.get("name") if relationship != SELF else None,
        relationship=relationship,
        scope=opinion.parts.get("scope") if kind != "fact" else None,
        change=_CHANGES.get(change, cast(Change, change)),
        lasting=opinion.label("term") == "forever",
    )
