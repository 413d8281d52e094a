"""Observations: the claims that passed the checks, with their dates resolved."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from distill.analysts.analyst import Analyst
from distill.analysts.jobs.read_cards import SELF, UNKNOWN, Claim
from distill.analysts.jobs.subjects import SUBJECTS
from distill.conversation import Conversation, Message
from distill.memory import Source, memory_id
from distill.steps.evidence import locate_quote, unsupported_figures
from distill.steps.personal.reading import read_characters, reading_jobs
from distill.steps.step import History, StepResult
from distill.text.dates import Dated, resolve_dates, resolve_phrase
from distill.text.english.grammar import is_past
from distill.text.english.words import ISO_DATE, as_key, figures
from distill.text.masks import MASK
from distill.text.sentences import sentences
from distill.times import EARLIEST

MAX_TEXT_CHARACTERS = 600
THE_USER = "user"


class Refused(Exception):
    """A claim failed a check. The argument is the reason under which it is counted."""


@dataclass(frozen=True)
class Observation:
    id: str
    """Also the id of the memory that it founds."""
    claim: Claim
    text: str
    dates: list[str]
    person: str
    relationship: str
    asserted_by: str
    said_at: datetime | None
    sources: list[Source]
    """The first is the message that makes the claim; the others hold figures that it uses."""
    span: tuple[int, int]
    backstory: str

    @property
    def conversation(self) -> str:
        return self.sources[0].conversation_id

    @property
    def is_preference(self) -> bool:
        return self.claim.kind in ("like", "dislike")


def observe(history: History, analyst: Analyst, result: StepResult) -> list[Observation]:
    """All that the user's conversations tell, in time order. Drops are counted in `result`."""
    work = [(each, job) for each in history.conversations for job in reading_jobs(each)]
    found: dict[str, Observation] = {}
    illegible = set()
    for (conversation, _), reading in zip(work, analyst.ask([j for _, j in work]), strict=True):
        if reading is None:
            result.dropped["reading_failed"] += 1
            continue
        if not reading.legible:
            illegible.add(conversation.id)
        for claim in sorted(reading.claims, key=lambda each: each.message):
            try:
                _add(found, _checked(claim, conversation, reading.occasion))
            except Refused as refusal:
                result.dropped[refusal.args[0]] += 1
    _report_unread(history, illegible, result)
    in_order = sorted(found.values(), key=lambda each: each.said_at or EARLIEST)
    return _with_known_people(in_order, result.dropped)


def _add(found: dict[str, Observation], new: Observation) -> None:
    """Two claims may quote the same words, and two parts of a conversation overlap."""
    while new.id in found:
        if found[new.id].text == new.text:
            raise Refused("read_twice")
        new = replace(new, id=memory_id(new.id.partition("-")[0], None, new.id))
    found[new.id] = new


def _report_unread(history: History, illegible: set[str], result: StepResult) -> None:
    if illegible:
        result.dropped["language_not_read"] += len(illegible)
        result.notes.append(
            "Some conversations are in a language that the local analyst cannot read, and gave no "
            "cards. Passages and search cover them. Set [chat] in distill.toml to distil them."
        )
    messages = (m for each in history.conversations for m in each.messages if m.role != "system")
    if long := sum(len(m.content) > read_characters(m.role) for m in messages):
        result.dropped["middle_of_long_message"] += long


def _checked(claim: Claim, conversation: Conversation, occasion: str) -> Observation:
    message, quote = _quoted_message(claim, conversation)
    if not claim.text.strip() or len(claim.text) > MAX_TEXT_CHARACTERS:
        raise Refused("not_one_sentence")
    if claim.subject not in SUBJECTS:
        raise Refused("unknown_subject")
    if MASK.fullmatch(claim.value.strip()) and not figures(claim.value):
        raise Refused("masked_secret")
    if claim.kind != "fact" and message.role != "user":
        raise Refused("not_said_by_user")
    said_at = conversation.time_of(message)
    dated = _dated(claim, said_at)
    start = message.content.index(quote)
    kind = "card" if claim.kind == "fact" else "preference"
    relationship = claim.relationship.strip().lower() or SELF
    return Observation(
        id=memory_id(kind, conversation.user, conversation.id, message.id, start),
        claim=claim.model_copy(update={"key": as_key(claim.key) or claim.subject.split(".")[1]}),
        text=dated.text,
        dates=dated.dates,
        person=_person(claim.person, relationship, message),
        relationship=relationship,
        asserted_by=message.role,
        said_at=said_at,
        sources=[
            Source(conversation.id, message.id, quote),
            *_sources_of_figures(claim, conversation, message),
        ],
        span=(start, start + len(quote)),
        backstory=_backstory(occasion, said_at),
    )


def _quoted_message(claim: Claim, conversation: Conversation) -> tuple[Message, str]:
    """The cited message, or its neighbour where a model has miscounted by one."""
    for number in (claim.message, claim.message - 1, claim.message + 1):
        if 1 <= number <= len(conversation.messages):
            message = conversation.messages[number - 1]
            if message.role != "system" and (quote := locate_quote(claim.quote, message.content)):
                return message, quote
    raise Refused("quote_not_in_message")


def _dated(claim: Claim, said_at: datetime | None) -> Dated:
    today = said_at.date() if said_at else None
    text = " ".join(claim.text.split())
    if claim.kind in ("like", "dislike"):
        return Dated(text, [])  # "on Friday I like fish" names no date
    dated = resolve_dates(text, today, is_past(text))
    if today and claim.when and not dated.dates:
        dates = resolve_dates(claim.when, today, is_past(text)).dates
        if not dates and (day := resolve_phrase(claim.when, today, is_past(text))):
            dates = [day]
        if dates:
            return Dated(f"{text.rstrip('.。')} ({' to '.join(dates)}).", dates)
    return dated


def _sources_of_figures(claim: Claim, conversation: Conversation, cited: Message) -> list[Source]:
    """Where the figures come from that the cited message lacks. One found nowhere is invented."""
    said = f"{claim.text} {claim.value} {claim.scope or ''}"
    if said_at := conversation.time_of(cited):
        both_ways = (resolve_dates(cited.content, said_at.date(), past) for past in (True, False))
        recomputed = (
            {day for dated in both_ways for day in dated.dates} if ISO_DATE.search(said) else set()
        )
        said = ISO_DATE.sub(lambda day: " " if day[0] in recomputed else day[0], said)
    missing = unsupported_figures(said, [cited.content, cited.name or ""])
    sources = []
    nearest_first = (
        n for step in range(1, 200) for n in (claim.message - step, claim.message + step)
    )
    for number in nearest_first:
        if not missing:
            break
        if 1 <= number <= len(conversation.messages):
            message = conversation.messages[number - 1]
            for sentence in sentences(message.content) if message.role != "system" else ():
                if len(left := unsupported_figures(" ".join(missing), [sentence])) < len(missing):
                    sources.append(Source(conversation.id, message.id, sentence))
                    missing = left
    if missing:
        raise Refused("figure_not_in_evidence")
    return sources


def _person(named: str | None, relationship: str, message: Message) -> str:
    speaker = message.name if message.role == "user" else None
    if relationship == SELF:
        return named if named and speaker else speaker or THE_USER
    return named or f"{speaker or THE_USER}'s {relationship}"


def _backstory(occasion: str, said_at: datetime | None) -> str:
    when = f" on {said_at.date()}" if said_at else ""
    occasion = " ".join(occasion.split())[:160].rstrip(".")
    return f"Came up{when}: {occasion}." if occasion else f"Came up in conversation{when}."


def _with_known_people(found: Sequence[Observation], dropped: Counter[str]) -> list[Observation]:
    """Give each bare name the relationship that the user has told for it, if there is just one."""
    told = defaultdict(set)
    for each in found:
        if each.relationship != UNKNOWN:
            told[each.person].add(each.relationship)
    known = []
    for each in found:
        if each.relationship != UNKNOWN:
            known.append(each)
        elif len(told[each.person]) == 1:
            known.append(replace(each, relationship=min(told[each.person])))
        else:
            dropped["about_a_stranger"] += 1
    return known
