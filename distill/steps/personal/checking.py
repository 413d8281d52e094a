"""Checking an analyst's claims against the messages, and reading their values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import NamedTuple

from distill.analysts.analyst import Analyst
from distill.analysts.jobs.read_cards import SELF, UNKNOWN, Claim
from distill.analysts.jobs.subjects import GENERAL, SUBJECTS
from distill.config.card_schema import CardSchema
from distill.conversation import Conversation, Message
from distill.memory import Source, memory_id
from distill.steps.evidence import unsupported_figures
from distill.steps.personal.reading import read_characters, reading_jobs
from distill.steps.step import History, StepResult
from distill.text.dates import possible_periods, resolve_dates, resolve_foreign
from distill.text.english.words import as_key
from distill.text.figures import ISO_DATE, figures
from distill.text.masks import MASK
from distill.text.stretch import Span
from distill.text.values import Values, with_values
from distill.text.voices import read_message
from distill.times import EARLIEST

MAX_TEXT_CHARACTERS = 600
THE_USER = "user"


class Refused(Exception):
    """A claim failed a check. The argument is the reason under which it is counted."""


class Filed(NamedTuple):
    """The value that a claim gives to one of the app's own fields."""

    field: str
    value: str | float

    @property
    def identity(self) -> tuple[str, str]:
        return self.field, str(self.value).casefold()


@dataclass(frozen=True)
class CheckedClaim:
    id: str
    """Also the id of the memory that it founds."""
    claim: Claim
    named_subject: str
    """As the analyst gave it. One that it invented is the general one in `claim`."""
    text: str
    """The claim's, with its dates added."""
    values: Values
    person: str
    relationship: str
    speaker: str
    """In whose profile and fields it belongs: a name only where several people speak."""
    asserted_by: str
    said_at: datetime | None
    sources: list[Source]
    """The first is the message that makes the claim; the others hold figures that it uses."""
    span: Span
    backstory: str
    filed: Filed | None = None
    entries: tuple[str, ...] = ()
    """The ids of journal entries that mean it, but name it by an earlier id."""

    @property
    def conversation(self) -> str:
        return self.sources[0].conversation_id

    @property
    def message(self) -> tuple[str, str | None]:
        return self.conversation, self.sources[0].message_id

    @property
    def is_own(self) -> bool:
        return self.relationship == SELF

    @property
    def complaint(self) -> tuple[str, str] | None:
        """Whose problem it tells of, and in what words."""
        is_problem = (self.claim.kind, self.claim.subject) == ("fact", "support.problem")
        return (self.person, self.values.said.casefold()) if is_problem else None

    @property
    def founds_a_card(self) -> bool:
        return self.claim.kind not in ("choice", "retraction")

    @property
    def is_preference(self) -> bool:
        return self.claim.kind in ("like", "dislike")


def checked_claims(
    history: History, analyst: Analyst, result: StepResult, schema: CardSchema | None = None
) -> list[CheckedClaim]:
    """All that the user's conversations tell, in time order. Drops are counted in `result`."""
    work = [(each, job) for each in history.conversations for job in reading_jobs(each, schema)]
    is_group = several_speak(history)
    found: dict[str, CheckedClaim] = {}
    illegible = set()
    for (conversation, _), reading in zip(work, analyst.ask([j for _, j in work]), strict=True):
        if reading is None:
            result.dropped["reading_failed"] += 1
            continue
        result.dropped.update(reading.left_out)
        if not reading.legible:
            illegible.add(conversation.id)
        for claim in sorted(reading.claims, key=lambda each: each.message):
            try:
                _add(found, _checked(claim, conversation, reading.occasion, is_group))
            except Refused as refusal:
                result.dropped[refusal.args[0]] += 1
    _report_unread(history, illegible, result)
    return _with_known_people(in_time_order(found.values()), result.dropped)


def in_time_order(claims: Iterable[CheckedClaim]) -> list[CheckedClaim]:
    return sorted(claims, key=lambda each: each.said_at or EARLIEST)


def by_conversation(claims: Iterable[CheckedClaim]) -> list[list[CheckedClaim]]:
    """A job for each of these stays the same when other conversations arrive."""
    groups = defaultdict(list)
    for each in claims:
        groups[each.conversation].append(each)
    return list(groups.values())


def several_speak(history: History) -> bool:
    names = {m.name for each in history.conversations for m in each.messages if m.role == "user"}
    return len(names - {None}) > 1


def overlap(one: Span, other: Span) -> int:
    return max(0, min(one.end, other.end) - max(one.start, other.start))


def _add(found: dict[str, CheckedClaim], new: CheckedClaim) -> None:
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
    if long := sum(len(read_message(m).own) > read_characters(m.role) for m in messages):
        result.dropped["middle_of_long_message"] += long


def _checked(
    claim: Claim, conversation: Conversation, occasion: str, is_group: bool
) -> CheckedClaim:
    message, span = _quoted_message(claim, conversation)
    if not claim.text.strip() or len(claim.text) > MAX_TEXT_CHARACTERS:
        raise Refused("not_one_sentence")
    if MASK.fullmatch(claim.value.strip()) and not figures(claim.value):
        raise Refused("masked_secret")
    if claim.kind != "fact" and message.role != "user":
        raise Refused("not_said_by_user")
    made = claim_at(claim, conversation, message, span, is_group)
    return replace(
        made,
        sources=[*made.sources, *_sources_of_figures(claim, conversation, message)],
        backstory=backstory(occasion, made.said_at),
    )


def claim_at(
    claim: Claim, conversation: Conversation, message: Message, span: Span, is_group: bool
) -> CheckedClaim:
    """A claim with its place and its values. `is_group`: several people speak as this user."""
    said_at = conversation.time_of(message)
    text, values = _with_values(claim, said_at.date() if said_at else None)
    kind = "card" if claim.kind == "fact" else "preference"
    relationship = claim.relationship.strip().lower() or SELF
    named_subject = claim.subject.strip().lower()
    subject = named_subject if named_subject in SUBJECTS else GENERAL
    key = as_key(claim.key) or subject.split(".")[1]
    person = _person(claim.person, relationship, message)
    speaker = person if relationship == SELF else _person(None, SELF, message)
    return CheckedClaim(
        id=memory_id(kind, conversation.user, conversation.id, message.id, span.start),
        claim=claim.model_copy(update={"subject": subject, "key": key}),
        named_subject=named_subject,
        text=text,
        values=values,
        person=person,
        relationship=relationship,
        speaker=speaker if is_group else THE_USER,
        asserted_by=message.role,
        said_at=said_at,
        sources=[Source(conversation.id, message.id, message.content[span.start : span.end])],
        span=span,
        backstory=backstory("", said_at),
    )


def _quoted_message(claim: Claim, conversation: Conversation) -> tuple[Message, Span]:
    """The cited message, or its neighbour where a model has miscounted by one."""
    numbers = (claim.message, claim.message - 1, claim.message + 1)
    near = list(_messages_at(numbers, conversation))
    for message in near:
        if span := read_message(message).find_own(claim.quote):
            return message, span
    is_pasted = any(read_message(each).find_shown(claim.quote) for each in near)
    raise Refused("not_the_speakers_words" if is_pasted else "quote_not_in_message")


def _messages_at(numbers: Iterable[int], conversation: Conversation) -> Iterator[Message]:
    found = (conversation.messages[n - 1] for n in numbers if 1 <= n <= len(conversation.messages))
    return (each for each in found if each.role != "system")


def _with_values(claim: Claim, today: date | None) -> tuple[str, Values]:
    said = " ".join(claim.text.split())
    if claim.kind in ("like", "dislike"):
        return with_values(said, [])  # "on Friday I like fish" names no date
    dates = resolve_dates(said, today)
    if today and claim.when and not dates:
        dates = resolve_foreign(claim.when, said, today)
    return with_values(said, dates)


def _sources_of_figures(claim: Claim, conversation: Conversation, cited: Message) -> list[Source]:
    """Where the figures come from that the cited message lacks. One found nowhere is invented."""
    said, voices = f"{claim.text} {claim.value} {claim.scope or ''}", read_message(cited)
    if (said_at := conversation.time_of(cited)) and ISO_DATE.search(said):
        periods = possible_periods(voices.own, said_at.date(), years_back=False)
        recomputed = {str(day) for each in periods for day in (each.first, each.last, each.label)}
        said = ISO_DATE.sub(lambda day: " " if day[0] in recomputed else day[0], said)
    missing = unsupported_figures(said, [voices.shown, cited.name or ""])
    sources = []
    nearest_first = (
        n for step in range(1, 200) for n in (claim.message - step, claim.message + step)
    )
    for message in _messages_at(nearest_first, conversation):
        if not missing:
            break
        for sentence in read_message(message).sentences:
            if len(left := unsupported_figures(" ".join(missing), [sentence.text])) < len(missing):
                sources.append(
                    Source(conversation.id, message.id, message.content[slice(*sentence.span)])
                )
                missing = left
    if missing:
        raise Refused("figure_not_in_evidence")
    return sources


def _person(named: str | None, relationship: str, message: Message) -> str:
    speaker = message.name if message.role == "user" else None
    if relationship == SELF:
        return named if named and speaker else speaker or THE_USER
    return named or f"{speaker or THE_USER}'s {relationship}"


def backstory(occasion: str, said_at: datetime | None) -> str:
    when = f" on {said_at.date()}" if said_at else ""
    occasion = " ".join(occasion.split())[:160].rstrip(".")
    return f"Came up{when}: {occasion}." if occasion else f"Came up in conversation{when}."


def _with_known_people(found: Sequence[CheckedClaim], dropped: Counter[str]) -> list[CheckedClaim]:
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
