"""Dated risks that link separate conversations. They are date arithmetic, and need no model."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from distill.analysts.jobs.read_cards import SELF
from distill.analysts.jobs.subjects import subject_of
from distill.memory import Memory
from distill.text.english.words import stems

MARGIN_OF_A_PASSPORT = timedelta(days=183)
"""Many countries refuse a passport with less than six months left."""
MARGIN = timedelta(days=14)
MAX_PLANS_AT_RISK = 3
LONGEST_TRIP = timedelta(days=120)
_EXPIRES = re.compile(
    r"\b(?:expir\w+|laps\w+|runs? out|(?:valid|good) (?:only )?(?:until|till|through|to)|ends"
    r"|due for renewal|renew\w* by)\b",
    re.I,
)
_ABSENT = re.compile(
    r"\b(?:away|on (?:leave|holiday|vacation)|unavailable|closed|out of town|can't|cannot)\b", re.I
)
_CROSSING = re.compile(r"\b(?:fl[iy]\w+|fly|plane|air\w*|ferry|cruise|abroad|off to)\b", re.I)
_FIXTURES = ("plans.appointment", "plans.order", "plans.occasion", "health.treatment", "home.move")


class Risk(NamedTuple):
    text: str
    premises: list[Memory]
    dates: list[str]


class _Plan(NamedTuple):
    start: date
    end: date
    event: Memory
    parts: list[Memory]

    @property
    def name(self) -> str:
        title = self.event.data["title"]
        days = " to ".join(dict.fromkeys(map(str, (self.start, self.end))))
        return f"the {title[0].lower()}{title[1:]} ({days})"


def dated_risks(cards: Sequence[Memory], events: Sequence[Memory]) -> Iterator[Risk]:
    active = {each.id: each for each in cards if each.kind == "card" and each.status == "active"}
    plans = sorted(_plans(events, active), key=lambda plan: (plan.start, plan.event.id))
    starts = [plan.start for plan in plans]
    for card in active.values():
        if not card.data["dates"]:
            continue
        first, last = (date.fromisoformat(card.data["dates"][n]) for n in (0, -1))
        said = card.valid_from.date() if card.valid_from else first
        expires = bool(_EXPIRES.search(card.text))
        earliest = min(said, first) if expires else first
        latest = last + MARGIN_OF_A_PASSPORT if expires else last
        near = plans[
            bisect_left(
                starts, max(earliest, date.min + LONGEST_TRIP) - LONGEST_TRIP
            ) : bisect_right(starts, latest)
        ]
        found = (
            _expiry(card, last, plan) if expires else _clash(card, first, last, plan)
            for plan in near
            if plan.end >= said and _are_apart(card, plan)
        )
        yield from [risk for risk in found if risk][:MAX_PLANS_AT_RISK]


def _plans(events: Sequence[Memory], cards: dict[str, Memory]) -> Iterator[_Plan]:
    for event in events:
        parts = [
            cards[id_]
            for id_ in event.data["parts"]
            if id_ in cards and not _EXPIRES.search(cards[id_].text)
        ]
        # A date before it was mentioned is when something was booked, not when it takes place.
        ahead = sorted(
            day
            for each in parts
            for day in each.data["dates"]
            if not each.valid_from or day > each.valid_from.date().isoformat()
        )
        if ahead and event.data["type"] not in ("problem", "claim", "order"):
            dated = [each for each in parts if {ahead[0], ahead[-1]} & set(each.data["dates"])]
            best = sorted(
                dated,
                key=lambda each: (each.data["asserted_by"] == "user", -len(each.data["dates"])),
            )
            yield _Plan(
                date.fromisoformat(ahead[0]), date.fromisoformat(ahead[-1]), event, best[:1]
            )


def _are_apart(card: Memory, plan: _Plan) -> bool:
    return card.id != plan.parts[0].id and (
        card.id not in plan.event.data["parts"] or bool(_EXPIRES.search(card.text))
    )


def _expiry(card: Memory, expiry: date, plan: _Plan) -> Risk | None:
    subject, kind = subject_of(card), plan.event.data["type"]
    is_needed = (
        (subject in ("identity.document", "money.account") and kind == "trip")
        or (subject in ("identity.document", "money.cover") and kind != "appointment")
        or (
            subject in ("health.medication", "home.property", "home.move")
            and kind in ("trip", "move")
        )
        or len(stems(card.text) & stems(plan.parts[0].text)) > 0
    )
    is_passport = kind == "trip" and "passport" in card.text.lower()
    if is_passport and plan.start == plan.end and not _CROSSING.search(plan.event.text):
        return None  # a day out
    if not is_needed or expiry > plan.end + (MARGIN_OF_A_PASSPORT if is_passport else MARGIN):
        return None
    if expiry < plan.start:
        when = f"{_days(plan.start - expiry)} before"
    else:
        when = "during" if expiry <= plan.end else f"only {_days(expiry - plan.end)} after"
    advice = " Many countries require six months' validity." if is_passport else ""
    text = f"Risk: {card.text.rstrip('.')}, {when} {plan.name}.{advice} {plan.parts[0].text}"
    return Risk(text, [card, *plan.parts], sorted({str(expiry), str(plan.start), str(plan.end)}))


def _clash(card: Memory, first: date, last: date, plan: _Plan) -> Risk | None:
    if plan.event.data["type"] != "trip" or first > plan.end or last < plan.start:
        return None
    is_absence = card.data["relationship"] != SELF and _ABSENT.search(card.text)
    is_fixture = subject_of(card) in _FIXTURES and first == last and plan.start < plan.end
    if not is_absence and not is_fixture:
        return None
    text = f"Possible clash with {plan.name}: {card.text}"
    return Risk(text, [card, *plan.parts], sorted({str(max(first, plan.start)), str(plan.end)}))


def _days(gap: timedelta) -> str:
    return "1 day" if gap.days == 1 else f"{gap.days} days"
