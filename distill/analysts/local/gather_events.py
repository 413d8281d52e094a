"""The local analyst's grouping of cards into events, by shared references, places and dates."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import cast

from distill.analysts.jobs.gather_events import Episode, EpisodeKind, Episodes, GatherEvents
from distill.analysts.jobs.shown_claim import ShownClaim
from distill.analysts.jobs.subjects import SUBJECTS
from distill.analysts.local.beings import kind_of
from distill.models.similarity import embed
from distill.text.english.grammar import is_noun
from distill.text.english.words import is_content, stem, words
from distill.text.periods import Period

DAYS_APART = 4
DAYS_APART_AT_ONE_PLACE = 30
DAYS_OF_A_CASE = 90
ALIKE = 0.45
WEIGHTY_FIRST = (
    "claim",
    "move",
    "treatment",
    "problem",
    "occasion",
    "trip",
    "order",
    "appointment",
)
"""An appointment within a move is part of the move."""
_PAPERWORK = (*WEIGHTY_FIRST, "fault", "ticket", "case", "reference", "delivery", "confirmation")
_OWN_THING = re.compile(r"(?:user's|their|[Tt]he|an?) ((?:[a-z-]+ ){0,2}[a-z-]+)")


@dataclass
class _Thread:
    """Cards that belong together so far."""

    parts: dict[int, ShownClaim] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return " ".join(part.values.said for part in self.parts.values())

    @property
    def kind(self) -> str | None:
        kinds = Counter(SUBJECTS[part.subject].episode for part in self.parts.values())
        most = max((count for kind, count in kinds.items() if kind), default=0)
        return next(
            (kind for kind in WEIGHTY_FIRST if kinds[kind] and 2 * kinds[kind] >= most), None
        )

    @property
    def periods(self) -> list[Period]:
        return [each for card in self.parts.values() for each in card.values.periods]

    @property
    def days(self) -> list[date]:
        """A month or a year is too vague to place anything beside."""
        exact = (each for each in self.periods if not each.is_whole_month_or_year)
        return sorted(day for each in exact for day in (each.first, each.last))

    @property
    def codes(self) -> set[str]:
        return {code for card in self.parts.values() for code in card.values.codes}

    @property
    def places(self) -> set[str]:
        return {place for card in self.parts.values() for place in card.values.places}

    @property
    def things(self) -> set[str]:
        said = (word for phrase in _OWN_THING.findall(self.text) for word in words(phrase))
        return {stem(word) for word in said if is_content(word) and is_noun(word)}

    @property
    def people(self) -> set[str]:
        """Whose cards they are, where speakers have names."""
        return {part.person for part in self.parts.values() if part.person}

    def mentions(self, other: "_Thread") -> bool:
        return any(re.search(rf"\b{re.escape(place)}\b", self.text) for place in other.places)


def answer(job: GatherEvents) -> Episodes:
    parts = job.cards
    events: list[_Thread] = []
    for thread in _threads(parts):
        home = next((event for event in reversed(events) if _belong(thread, event)), None)
        if home:
            home.parts |= thread.parts
        else:
            events.append(thread)
    return Episodes(events=[_episode(each) for each in events if _is_event(each)])


def _threads(parts: Sequence[ShownClaim]) -> list[_Thread]:
    """A conversation is about one thing, until its dates or places say otherwise."""
    threads: list[_Thread] = []
    current: list[_Thread] = []
    for number, part in enumerate(parts):
        if number and part.conversation != parts[number - 1].conversation:
            current = []
        alone = _Thread({number: part})
        home = next((thread for thread in reversed(current) if not _diverge(alone, thread)), None)
        if home:
            home.parts[number] = part
        else:
            current.append(alone)
            threads.append(alone)
    return threads


def _diverge(one: _Thread, other: _Thread) -> bool:
    if one.people and other.people and not one.people & other.people:
        return True
    if one.mentions(other) or other.mentions(one) or one.codes & other.codes:
        return False
    gap = _gap_days(one, other)
    is_far = gap is not None and gap > DAYS_APART
    if one.kind and other.kind and one.kind != other.kind and (gap is None or is_far):
        return not one.things & other.things and _likeness(one, other) < ALIKE - 0.15
    return is_far and bool(one.places and other.places)


def _belong(new: _Thread, event: _Thread) -> bool:
    if new.codes & event.codes:
        return True
    if new.people and event.people and not new.people & event.people:
        return False
    gap, same_place = _gap_days(new, event), new.mentions(event) or event.mentions(new)
    kinds = {new.kind, event.kind} - {None}
    is_recent = _days_between_mentions(new, event) <= DAYS_OF_A_CASE
    if kinds & {"problem", "claim"}:
        is_another_case = new.codes and event.codes and len(kinds) == 1
        alike = ALIKE + 0.1 if is_another_case or len(kinds) > 1 else ALIKE - 0.1
        return is_recent and not _is_closed(event) and _likeness(new, event) >= alike
    if gap is None:
        is_pending = any(day.isoformat() >= (_said(new)[0] or "") for day in event.days)
        is_same_thing = (
            len(kinds) == 1 and new.things & event.things and _likeness(new, event) >= ALIKE + 0.1
        )
        return bool(same_place or is_same_thing) and (is_recent or is_pending)
    if gap <= DAYS_APART:
        is_large = bool(kinds & {"trip", "move", "treatment", "occasion"})
        elsewhere = new.places and event.places and not same_place and kinds != {"trip"}
        is_for_the_day = not gap and kinds == {"occasion", "order"}
        is_related = (
            is_for_the_day
            or new.things & event.things
            or (is_large and not elsewhere and _likeness(new, event) >= ALIKE - 0.15)
        )
        return same_place or bool(is_related)
    if new.things & event.things and "trip" not in kinds and gap <= DAYS_APART_AT_ONE_PLACE:
        return _likeness(new, event) >= ALIKE
    is_large = bool(kinds & {"move", "treatment", "occasion"})
    return (
        gap <= DAYS_APART_AT_ONE_PLACE
        and is_large
        and (same_place or _likeness(new, event) >= ALIKE + 0.1)
    )


def _gap_days(one: _Thread, other: _Thread) -> int | None:
    if not (ours := one.days) or not (theirs := other.days):
        return None
    return max(ours[0] - theirs[-1], theirs[0] - ours[-1], timedelta()).days


def _said(thread: _Thread) -> list[str | None]:
    return [part.day for part in thread.parts.values()]


def _days_between_mentions(new: _Thread, event: _Thread) -> int:
    later, earlier = _said(new)[0], _said(event)[-1]
    return (
        (date.fromisoformat(later) - date.fromisoformat(earlier)).days if later and earlier else 0
    )


def _likeness(one: _Thread, other: _Thread) -> float:
    """Of their closest cards, less the words that all cards share."""
    ours, theirs = (
        embed([_impersonal(card.values.said) for card in each.parts.values()])
        for each in (one, other)
    )
    return float((ours @ theirs.T).max())


def _impersonal(said: str) -> str:
    return re.sub(r"[Tt]he user(?:'s)? ?", "", said)


def _is_event(thread: _Thread) -> bool:
    """A lone card is an event only if it is a case, or a large plan with a date."""
    if thread.kind == "problem":
        return (
            any(part.subject == "support.problem" for part in thread.parts.values())
            and len(thread.parts) > 1
        )
    if thread.kind in ("trip", "move") and not (thread.places or thread.periods):
        return False
    is_dated_plan = thread.kind not in ("order", "appointment") and bool(thread.periods)
    is_arranged = len(thread.parts) > 1 and bool(thread.days or thread.codes)
    return thread.kind is not None and (is_dated_plan or is_arranged)


def _is_closed(thread: _Thread) -> bool:
    states = [
        p.subject
        for p in thread.parts.values()
        if p.subject in ("support.problem", "support.resolution")
    ]
    return states[-1:] == ["support.resolution"]


def _main_thing(thread: _Thread) -> str | None:
    """What the user calls theirs most often, such as "laptop" or "wedding"."""
    phrases = re.findall(r"(?:'s|their) (?:new )?([a-z]+)\b", thread.text)
    nouns = Counter(word for word in phrases if is_content(word) and is_noun(word))
    needed = 1 if thread.kind == "problem" else 2
    things = (
        noun for noun, count in nouns.most_common() if count >= needed and noun not in _PAPERWORK
    )
    return next((noun for noun in things if kind_of(noun) == "thing"), None)


def _episode(thread: _Thread) -> Episode:
    kind = cast(EpisodeKind, thread.kind)
    title = "Support problem" if kind == "problem" else kind.capitalize()
    if kind in ("trip", "move"):
        if goals := [goal for card in thread.parts.values() for goal in card.values.destinations]:
            title += f" to {Counter(goals).most_common(1)[0][0]}"
    elif thing := _main_thing(thread):
        title += f" about the {thing}" if kind in ("problem", "claim") else f" for the {thing}"
    return Episode(kind=kind, title=title, parts=sorted(thread.parts), closed=_is_closed(thread))
