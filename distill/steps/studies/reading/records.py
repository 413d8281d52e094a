"""From conversations to checked records of cases, whichever analyst reads them."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from distill.analysts.jobs.read_case import Answer, Line, Question, ReadCase, Reading, questions_of
from distill.conditions import plain, rule_heading
from distill.config.studies import OUTCOME, Study, StudyField
from distill.conversation import Conversation
from distill.memory import memory_id
from distill.steps.evidence import unsupported_figures
from distill.steps.step import Record, StepResult
from distill.steps.studies.columns import declared_spellings
from distill.steps.studies.reading.corrections import Correction, Corrections
from distill.text.amounts import find_quantities, read_number
from distill.text.english.blanks import NO_ANSWER
from distill.text.english.privacy import identifiers
from distill.text.masks import MASK
from distill.text.names import personal_names
from distill.text.voices import read_message
from distill.times import to_iso
from distill.wording import spell_number

MAX_TOOL_CHARACTERS = 600
MAX_VALUE_CHARACTERS = 80

Candidate = tuple[Study, Conversation]
Ask = Callable[[Sequence[ReadCase]], Sequence[Reading | None]]
"""An analyst, or a taught reader."""


class Unfounded(Exception):
    """An answer fails a check. Its argument is the reason that is counted."""


def read_cases(candidates: Sequence[Candidate], corrections: Corrections, ask: Ask) -> StepResult:
    """A record for each candidate that is a case. The operator's word comes before the model's."""
    result, work = StepResult(), []
    for study, conversation in candidates:
        correction = corrections.get((study.name, conversation.user, conversation.id), Correction())
        if correction.is_case is False:
            result.dropped["excluded_by_operator"] += 1
        else:
            about = None if correction.is_case else study.about
            work.append((study, conversation, correction, job_of(study, conversation, about)))
    replies = iter(ask([job for *_, job in work if job]))
    for study, conversation, correction, job in work:
        reading = next(replies) if job else Reading(is_case=True, answers=[])
        if reading is None:
            result.dropped["job_failed"] += 1
        elif job and job.about and not reading.is_case:
            result.dropped["not_a_case"] += 1
        else:
            record = _record(study, conversation, reading, result)
            result.records.append(corrected(record, correction.values, study))
    return result


def corrected(record: Record, values: Mapping[str, str | None], study: Study) -> Record:
    """A quote stays where it showed the right value. `corrected` keeps what had been read."""
    given = {name: values[name] for name in study.columns if name in values}
    changed = {name for name in given if plain(given[name]) != plain(record["values"].get(name))}
    was = {name: record["values"].get(name) for name in given if name in changed}
    if was:
        record = record | {"corrected": was | record.get("corrected", {})}
    return record | {
        "values": record["values"] | given,
        "quotes": {name: each for name, each in record["quotes"].items() if name not in changed},
        "doubts": [name for name in record["doubts"] if name not in given],
    }


def lines_of(conversation: Conversation) -> tuple[Line, ...]:
    """What each speaker showed: a pasted receipt may hold an answer, and a harness's note not."""
    return tuple(
        Line(number, m.role, text[: MAX_TOOL_CHARACTERS if m.role == "tool" else None])
        for number, m in enumerate(conversation.messages, 1)
        if m.role != "system" and (text := read_message(m).shown)
    )


def _without_rule(line: Line, study: Study) -> Line:
    """An app may pass the rule on without our frame. An assistant that repeats it is deciding."""
    heading = rule_heading(study.name)
    if line.role == "assistant" or heading not in line.text:
        return line
    return line._replace(text="\n".join(row.partition(heading)[0] for row in line.text.split("\n")))


def job_of(study: Study, conversation: Conversation, about: str | None) -> ReadCase | None:
    questions = questions_of(study)
    lines = tuple(_without_rule(line, study) for line in lines_of(conversation))
    needed = lines and (about or questions)
    return ReadCase(conversation.user, about, questions, lines) if needed else None


def _record(
    study: Study, conversation: Conversation, reading: Reading, result: StepResult
) -> Record:
    values, quotes = {}, {}
    answers = {answer.name: answer for answer in reading.answers}
    for name, field in study.columns.items():
        try:
            if field.source:
                values[name] = _recorded(field, conversation)
            elif name in answers:
                values[name], quotes[name] = _checked(answers[name], field, conversation)
        except Unfounded as reason:
            result.dropped[str(reason)] += 1
    return {
        "study": study.name,
        "user": conversation.user,
        "conversation": conversation.id,
        "at": to_iso(conversation.started_at),
        "values": values,
        "quotes": quotes,
        "doubts": [name for name in quotes if not answers[name].sure],
        "legible": reading.legible,
        "primed": bool(study.outcome) and _was_given_rule(study, conversation),
    }


def _recorded(field: StudyField, conversation: Conversation) -> str | None:
    value: Any = conversation.outcome
    if field.source != OUTCOME:
        path = (field.source or "").removeprefix("metadata.")
        value = conversation.metadata
        for key in [path] if path in value else path.split("."):
            value = value.get(key) if isinstance(value, Mapping) else None
    if value is None or isinstance(value, Mapping | list):
        return None
    if not isinstance(value, str):
        return json.dumps(value)
    if not field.values:
        _refuse_names(value, conversation)
    return value.strip()


def _checked(
    answer: Answer, field: StudyField, conversation: Conversation
) -> tuple[str, list[str]]:
    """The value, and the message and quote that it rests on."""
    cited = conversation.messages[max(0, answer.message - 1) : max(0, answer.message)]
    # Models miscount messages more often than they misquote them.
    places = ((m, read_message(m).find_shown(answer.quote)) for m in cited + conversation.dialogue)
    message, span = next((place for place in places if place[1]), (None, None))
    if message is None or span is None or message.role == "system":
        raise Unfounded("quote_not_in_message")
    if answer.name == OUTCOME and message.role == "user":
        raise Unfounded("outcome_claimed_by_user")
    return _value(answer, field, conversation), [message.id, message.content[slice(*span)]]


def _value(answer: Answer, field: StudyField, conversation: Conversation) -> str:
    """Checked against the quote as it was read, where no markup parts a number from its unit."""
    value = " ".join(answer.value.split())
    if field.type == "number":
        unit = Question.of(answer.name, field).unit
        number = read_number(value, unit)
        said = [each.converted(unit) for each in find_quantities(answer.quote)]
        if number is None or not any(n is not None and _is_near(n, number) for n in said):
            raise Unfounded("number_not_in_quote")
        return spell_number(number)
    if declared := declared_spellings(field).get(plain(value)):
        return declared
    if MASK.search(value):
        raise Unfounded("name_or_identifier")
    if field.values or plain(value) in NO_ANSWER or len(value) > MAX_VALUE_CHARACTERS:
        raise Unfounded("not_a_value")
    if unsupported_figures(value, [answer.quote]):
        raise Unfounded("number_not_in_quote")
    _refuse_names(value, conversation)
    if identifiers(value):
        raise Unfounded("name_or_identifier")
    return value


def _is_near(said: float, read: float) -> bool:
    """Conversions round: two weeks are 0.46 months, and a month is 30 days."""
    return abs(said - read) <= (0 if said == int(said) else max(0.05, 0.02 * abs(said)))


def _refuse_names(value: str, conversation: Conversation) -> None:
    words = {word.strip(".,").removesuffix("'s") for word in plain(value).split()}
    names = {plain(each) for each in personal_names(conversation)}
    if value == conversation.user or words & names:
        raise Unfounded("name_or_identifier")


def _was_given_rule(study: Study, conversation: Conversation) -> bool:
    ids = [memory_id("rule", owner, study.name) for owner in (None, conversation.user)]
    holders = [conversation.metadata, *(message.metadata for message in conversation.messages)]
    shown = [str(each["memories"]) for each in holders if "memories" in each]
    # As stored, and in every role: harnesses put our context into a user's message too.
    shown += [message.content for message in conversation.messages]
    return any(mark in text for text in shown for mark in (*ids, rule_heading(study.name)))
