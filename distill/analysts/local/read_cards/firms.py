"""Telling a firm's agent, who reads from the user's records, from a general assistant."""

import re
from collections.abc import Iterator, Sequence

from distill.analysts.jobs.read_cards import Claim, Turn
from distill.analysts.local.read_cards.third_person import THE_USER, as_sentence, retold

MIN_SIGNS = 3
OPENING_TURNS = 8
_TITLE = r"(?:Dr|Mr|Mrs|Ms|Miss)\b\.?"
_FIRM = rf"(?!{_TITLE})(?P<firm>[A-Z][\w'&-]*(?: (?:& |of )?[A-Z][\w'&-]*){{0,4}})"
_AGENT = rf"(?:I'm|I am|[Tt]his is|[Ii]t's) (?P<agent>(?:{_TITLE} )?[A-Z]\w+(?: [A-Z]\w+)?)"
_GREETINGS = (
    re.compile(rf"(?:[Ww]elcome to|for (?:calling|contacting)|[Yy]ou've reached) (?:the )?{_FIRM}"),
    re.compile(rf"{_AGENT},? (?:from|at|with) (?:the )?{_FIRM}"),
    re.compile(rf"{_AGENT}, (?P<firm>(?:your|[A-Z]\w+'s)(?: [a-z]+){{1,3}})"),
)
_SPEAKS_FOR_A_FIRM = re.compile(
    r"\b(?:we|our|let me (?:check|look|pull|see|verify)|I see|I'll|on file|your (?:account"
    r"|file))\b",
    re.I,
)
_ERRAND = re.compile(
    r"\b(?:calling (about|to)|(?:need|want|like|wanted) (to)|(?:help|questions?) (with|about)) "
    r"([^.?!,]{5,70})(?=[.?!,]|$)"
)
_FULL_NAME = r"([A-Z][a-z]+(?: [A-Z][a-z'-]+){1,2})"
_INTRODUCES = re.compile(rf"\b[Tt]his is {_FULL_NAME}(?= calling| again| here|[.,])")
_ADDRESSES = re.compile(rf"(?:Hello|Hi|morning|afternoon|here\W+),? ?(?:Mr|Mrs|Ms)\.? {_FULL_NAME}")


def is_greeting(sentence: str) -> bool:
    return any(each.search(sentence) for each in _GREETINGS)


def is_service_call(turns: Sequence[Turn]) -> bool:
    said = [turn.text for turn in turns if turn.role == "assistant"]
    signs = sum(bool(_SPEAKS_FOR_A_FIRM.search(text)) for text in said)
    signs += 2 * any(re.match(rf"\w+(?: \w+)?,? {_TITLE} ", text) for text in said[:2])
    return signs >= MIN_SIGNS or any(map(is_greeting, said[:OPENING_TURNS]))


def introductions(turns: Sequence[Turn]) -> Iterator[Claim]:
    """Whom the user is dealing with and why, and the user's name, if the opening tells them."""
    opening = turns[:OPENING_TURNS]
    if contact := _contact(opening):
        yield contact
    for turn in opening:
        if named := (_INTRODUCES if turn.role == "user" else _ADDRESSES).search(turn.text):
            yield Claim(
                message=turn.number,
                quote=named[1],
                kind="fact",
                text=f"The user's name is {named[1]}.",
                subject="identity.name",
                key="name",
                value=named[1],
            )


def _contact(opening: Sequence[Turn]) -> Claim | None:
    greetings = (
        (turn, match)
        for turn in opening
        for pattern in _GREETINGS
        if turn.role == "assistant" and (match := pattern.search(turn.text))
    )
    turn, greeting = next(greetings, (None, None))
    if not turn or not greeting:
        return None
    firm, agent = greeting["firm"].replace("your ", "their "), greeting.groupdict().get("agent")
    whom = f"{firm} ({agent})" if agent else firm
    first_words = next((each.text for each in opening if each.role == "user"), "")
    errand = _ERRAND.search(first_words.replace("’", "'"))
    why = f" {'to' if 'to' in errand.groups()[:2] else 'about'} {errand[4]}" if errand else ""
    why = re.sub(r"\byour\b", "the", why)
    return Claim(
        message=turn.number,
        quote=greeting[0],
        kind="fact",
        text=as_sentence(retold(f"I contacted {whom}{why}", THE_USER, "them")),
        subject="people.contact",
        key=firm,
        value=firm,
    )
