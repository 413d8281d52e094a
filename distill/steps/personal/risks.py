"""Dated risks that link separate conversations. They are date arithmetic, and need no model."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from distill.analysts.jobs.read_cards import SELF
from distill.memory import Memory
from distill.steps.personal.known import KnownCard
from distill.text.english.traits import Trait

MARGIN_OF_A_PASSPORT = timedelta(days=183)
"""Many countries refuse a passport with less than six months left."""
MARGIN = timedelta(days=14)
MAX_PLANS_AT_RISK = 3
LONGEST_TRIP = timedelta(days=120)
_FIXTURES = ("plans.appointment", "plans.order", "plans.occasion", "health.treatment", "home.move")


class Risk(NamedTuple):
    text: str
    premises: list[Memory]
    dates: list[str]


class _Plan(NamedTuple):
    start: date
    end: date
    event: Memory
    card: KnownCard
    """The part that best tells when it is."""
    is_crossing: bool

    @property
    def name(self) -> str:
        title = self.event.data["title"]
        days = " to ".join(dict.fromkeys(map(str, (self.start, self.end))))
        return f"the {title[0].lower()}{title[1:]} ({days})"


def dated_risks(cards: Sequence[KnownCard], events: Sequence[Memory]) -> Iterator[Risk]:
    active = {
        each.memory.id: each
        for each in cards
        if (each.memory.kind, each.memory.status) == ("card", "active")
    }
    plans = sorted(_plans(events, active), key=lambda plan: (plan.start, plan.event.id))
    starts = [plan.start for plan in plans]
    for card in active.values():
        if not (periods := card.values.periods):
            continue
        first, last = min(each.first for each in periods), max(each.last for each in periods)
        said = card.memory.valid_from.date() if card.memory.valid_from else first
        earliest = min(said, first) if _expires(card) else first
        latest = min(last, date.max - MARGIN_OF_A_PASSPORT) + MARGIN_OF_A_PASSPORT * _expires(card)
        opening = bisect_left(starts, max(earliest, date.min + LONGEST_TRIP) - LONGEST_TRIP)
        found = (
            _expiry(card, last, plan) if _expires(card) else _clash(card, first, last, plan)
            for plan in plans[opening : bisect_right(starts, latest)]
            if plan.end >= said and _are_apart(card, plan)
        )
        yield from [risk for risk in found if risk][:MAX_PLANS_AT_RISK]


def _expires(card: KnownCard) -> bool:
    return Trait.EXPIRY in card.values.traits


def _plans(events: Sequence[Memory], cards: dict[str, KnownCard]) -> Iterator[_Plan]:
    for event in events:
        known = (cards[id_] for id_ in event.data["parts"] if id_ in cards)
        parts = [each for each in known if not _expires(each)]
        # A date before it was mentioned is when something was booked, not when it takes place.
        ahead = sorted(day for each in parts for day in each.values.dates if day > (each.day or ""))
        if ahead and event.data["type"] not in ("problem", "claim", "order"):
            best = min(
                (each for each in parts if {ahead[0], ahead[-1]} & set(each.values.dates)),
                key=lambda card: (
                    card.memory.data["asserted_by"] == "user",
                    -len(card.values.dates),
                ),
            )
            start, end = date.fromisoformat(ahead[0]), date.fromisoformat(ahead[-1])
            is_crossing = any(Trait.CROSSING in each.values.traits for each in parts)
            yield _Plan(start, end, event, best, is_crossing)


def _are_apart(card: KnownCard, plan: _Plan) -> bool:
    return card.memory.id not in plan.event.data["parts"] or _expires(card)


def _expiry(card: KnownCard, expiry: date, plan: _Plan) -> Risk | None:
    subject, kind = card.subject, plan.event.data["type"]
    is_needed = (
        (subject in ("identity.document", "money.account") and kind == "trip")
        or (subject in ("identity.document", "money.cover") and kind != "appointment")
        or (
            subject in ("health.medication", "home.property", "home.move")
            and kind in ("trip", "move")
        )
        or bool(card.values.stems & plan.card.values.stems)
    )
    is_passport = kind == "trip" and Trait.PASSPORT in card.values.traits
    if is_passport and plan.start == plan.end and not plan.is_crossing:
        return None  # a day out
    if not is_needed or expiry - plan.end > (MARGIN_OF_A_PASSPORT if is_passport else MARGIN):
        return None
    if expiry < plan.start:
        when = f"{_days(plan.start - expiry)} before"
    else:
        when = "during" if expiry <= plan.end else f"only {_days(expiry - plan.end)} after"
    advice = " Many countries require six months' validity." if is_passport else ""
    expiring, planned = card.memory, plan.card.memory
    text = f"Risk: {expiring.text.rstrip('.')}, {when} {plan.name}.{advice} {planned.text}"
    return Risk(text, [expiring, planned], sorted({str(expiry), str(plan.start), str(plan.end)}))


def _clash(card: KnownCard, first: date, last: date, plan: _Plan) -> Risk | None:
    if plan.event.data["type"] != "trip" or first > plan.end or last < plan.start:
        return None
    is_absence = card.memory.data["relationship"] != SELF and Trait.ABSENCE in card.values.traits
    is_fixture = card.subject in _FIXTURES and first == last and plan.start < plan.end
    if not is_absence and not is_fixture:
        return None
    text = f"Possible clash with {plan.name}: {card.memory.text}"
    dates = sorted({str(max(first, plan.start)), str(plan.end)})
    return Risk(text, [card.memory, plan.card.memory], dates)


def _days(gap: timedelta) -> str:
    return "1 day" if gap.days == 1 else f"{gap.days} days"
