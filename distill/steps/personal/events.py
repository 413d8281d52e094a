"""The step that gathers the parts of a trip, move, claim, order or problem into one event."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from distill.analysts.jobs.gather_events import Episode, Episodes, GatherEvents
from distill.analysts.jobs.subjects import SUBJECTS, subject_of
from distill.analysts.local.analyst import answer_locally
from distill.memory import Memory, memory_id
from distill.steps.evidence import unsupported_figures
from distill.steps.personal.corrections import obeying
from distill.steps.personal.gathering import gathering_jobs
from distill.steps.personal.importance import latest_message_at
from distill.steps.personal.known import KnownCard, known_cards
from distill.steps.step import History, StepResult, Tools

PARTS_IN_TEXT = 5
FEW_CARDS = 4
MAX_TITLE_CHARACTERS = 80
DAYS_OPEN_UNDATED = 60
"""An order or a plan with no date is taken to be over this long after its last mention."""
NEEDS_CLOSING = ("problem", "claim")
"""These stay open until somebody says that they are settled."""


@dataclass
class _Draft:
    episode: Episode
    cards: dict[str, Memory]


def distil_events(history: History, tools: Tools) -> StepResult:
    result = StepResult()
    cards = [each for each in known_cards(history.needed["cards"]) if each.memory.kind == "card"]
    coded = {each.memory.id for each in cards if each.values.codes}
    work = gathering_jobs(history.user, _candidates(cards))
    drafts: list[_Draft] = []
    draft_of: dict[str, _Draft] = {}
    for (_, shown), reply in zip(work, _replies([job for job, _ in work], tools), strict=True):
        window = [each.memory for each in shown]
        earlier = {c.id: draft_of[c.id] for c in window if c.id in draft_of}
        for episode in reply.events if reply else ():
            parts = {window[n].id: window[n] for n in sorted(episode.parts) if 0 <= n < len(window)}
            if fault := _fault(episode, list(parts.values())):
                result.dropped[fault] += 1
                continue
            draft = next((earlier[id_] for id_ in parts if id_ in earlier), None)
            if draft is None:
                drafts.append(draft := _Draft(episode, {}))
            draft.episode = draft.episode.model_copy(update={"closed": episode.closed})
            draft.cards |= parts
            draft_of |= dict.fromkeys(parts, draft)
    now = latest_message_at(history)
    events = [_event(history.user, draft, coded, now.date() if now else None) for draft in drafts]
    result.memories = obeying(events, history.journal, result)
    return result


def _replies(jobs: Sequence[GatherEvents], tools: Tools) -> Sequence[Episodes | None]:
    """The few cards of a single conversation need no judgement that is worth paying for."""
    parts = jobs[0].cards if len(jobs) == 1 else ()
    if 0 < len(parts) <= FEW_CARDS and len({part.conversation for part in parts}) == 1:
        return [answer_locally(jobs[0])]
    return tools.analyst.ask(jobs)


def _candidates(cards: Sequence[KnownCard]) -> list[KnownCard]:
    """The cards of plans and problems, and the references and dates that were given beside them."""
    episodic = [each for each in cards if SUBJECTS[each.subject].episode]
    busy = {each.conversation for each in episodic}
    references = {code for each in episodic for code in each.values.codes}

    def is_detail(card: KnownCard) -> bool:
        is_ahead = any(day >= (card.day or "") for day in card.values.dates)
        if card.memory.data["asserted_by"] != "user":
            return bool(card.values.codes) or is_ahead
        return bool(references.intersection(card.values.codes)) or (
            not SUBJECTS[card.subject].profile and is_ahead and card.conversation in busy
        )

    return [each for each in cards if SUBJECTS[each.subject].episode or is_detail(each)]


def _fault(episode: Episode, parts: Sequence[Memory]) -> str | None:
    if not any(each.status == "active" for each in parts):
        return "no_current_part"
    if unsupported_figures(episode.title, [each.text for each in parts]):
        return "figure_not_in_evidence"
    return None


def _event(user: str, draft: _Draft, coded: set[str], today: date | None) -> Memory:
    everything = list(draft.cards.values())
    parts = [each for each in everything if each.status == "active"]
    dates = sorted({day for each in parts for day in each.data["dates"]})
    said = sorted(each.valid_from for each in everything if each.valid_from)
    span = (
        dates
        if dates and draft.episode.kind not in NEEDS_CLOSING
        else [each.date().isoformat() for each in said]
    )
    data: dict[str, Any] = {
        "title": " ".join(draft.episode.title.split())[:MAX_TITLE_CHARACTERS].rstrip("."),
        "type": draft.episode.kind,
        "parts": [each.id for each in parts],
        "start": span[0] if span else None,
        "end": span[-1] if span else None,
        "dates": dates,
        "open": _is_open(draft.episode, dates, said[-1].date() if said else None, today),
        "contacts": len({source.conversation_id for each in everything for source in each.sources}),
        "importance": max(each.data["importance"] for each in parts),
    }
    if draft.episode.kind in NEEDS_CLOSING:
        data |= _case_notes(parts)
        data["end"] = None if data["open"] else data["end"]
    return Memory(
        id=memory_id("event", user, everything[0].id),
        kind="event",
        user=user,
        text=f"{_heading(data)}: {' '.join(each.text for each in _telling(parts, coded))}",
        valid_from=said[0] if said else None,
        sources=list(dict.fromkeys(each.sources[0] for each in parts)),
        data=data | {"keys": [data["title"], draft.episode.kind]},
    )


def _is_open(
    episode: Episode, dates: Sequence[str], last_said: date | None, today: date | None
) -> bool:
    if episode.closed:
        return False
    if episode.kind in NEEDS_CLOSING or today is None:
        return True
    if dates:
        return dates[-1] >= today.isoformat()
    return last_said is not None and (today - last_said).days <= DAYS_OPEN_UNDATED


def _case_notes(parts: Sequence[Memory]) -> dict[str, Any]:
    return {
        "tried": [each.text for each in parts if subject_of(each) == "support.attempt"],
        "promised": [
            {"text": each.text, "by": max(each.data["dates"], default=None)}
            for each in parts
            if subject_of(each) == "support.promise"
        ],
    }


def _heading(data: dict[str, Any]) -> str:
    if data["type"] in NEEDS_CLOSING:
        contacts = "1 contact" if data["contacts"] == 1 else f"{data['contacts']} contacts"
        return f"{data['title']} ({'still open' if data['open'] else 'resolved'}, {contacts})"
    days = dict.fromkeys((data["start"], data["end"]) if data["dates"] else ())
    return ", ".join([data["title"], " to ".join(days)]) if days else str(data["title"])


def _telling(parts: Sequence[Memory], coded: set[str]) -> list[Memory]:
    """The parts that the text names: first the best of each conversation, to lose no firm."""

    def weight(card: Memory) -> tuple[bool, bool, float]:
        return card.id in coded, bool(card.data["dates"]), card.data["importance"]

    ranked = sorted(parts, key=weight, reverse=True)
    leaders = {each.sources[0].conversation_id: each for each in reversed(ranked)}.values()
    chosen = list(dict.fromkeys(each.id for each in [*leaders, *ranked]))[:PARTS_IN_TEXT]
    return [each for each in parts if each.id in chosen]
