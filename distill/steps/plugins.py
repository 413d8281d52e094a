"""Steps from other packages, whose findings become a user's insights."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import orjson

from distill.conversation import Conversation, Message
from distill.extend import Finding, Step
from distill.memory import Memory, Source, memory_id
from distill.plugins import Plugin, WrongResult
from distill.steps.personal.corrections import ACTIONS, obeying, report_unmatched
from distill.steps.step import FINDING_PREFIX, History, StepResult, Tools, UserStep
from distill.text.voices import read_message

MAX_TEXT_CHARACTERS = 600
Messages = Mapping[tuple[str, str | None], tuple[Conversation, Message]]


def as_user_step(plugin: Plugin) -> UserStep:
    return UserStep(
        name=plugin.name,
        provider=plugin.provider,
        distil=partial(_distil, plugin),
        actions=ACTIONS,
    )


def _distil(plugin: Plugin, history: History, tools: Tools) -> StepResult:
    step, conversations = plugin.load(Step), [_as_given(c) for c in history.conversations]
    with plugin.blamed(f"user {history.user!r}"):
        findings = [_checked(each) for each in step.find(conversations)]
    messages: Messages = {(c.id, m.id): (c, m) for c in history.conversations for m in c.messages}
    result = StepResult()
    memories: dict[str, Memory] = {}
    for finding in findings:
        if (memory := _as_memory(finding, plugin.name, history.user, messages)) is None:
            result.dropped["quote_not_in_message"] += 1
        elif memories.setdefault(memory.id, memory) is not memory:
            result.dropped["same_id"] += 1
    result.memories = obeying(list(memories.values()), history.journal, result)
    report_unmatched(history.journal, [result], result)
    return result


def _as_given(conversation: Conversation) -> dict[str, Any]:
    native = deepcopy(conversation.to_native())  # the other steps read the same metadata
    for given, message in zip(native["messages"], conversation.messages, strict=True):
        given["prose"] = read_message(message).own
    return native


def _checked(finding: object) -> Finding:
    if not isinstance(finding, Finding):
        raise WrongResult("`find` must give a list of distill.extend.Finding")
    if (
        not isinstance(finding.text, str)
        or not 0 < len(finding.text.strip()) <= MAX_TEXT_CHARACTERS
    ):
        raise WrongResult(f"a finding's text must have 1 to {MAX_TEXT_CHARACTERS} characters")
    if not (sources := list(finding.sources)) or not all(map(_is_quoted, sources)):
        raise WrongResult("a finding needs sources, each with a conversation, message and quote")
    try:
        text, data = orjson.loads(orjson.dumps([finding.text, dict(finding.data)]))
    except (TypeError, ValueError):
        raise WrongResult("a finding's text must be Unicode, and its data a JSON object") from None
    return Finding(text=" ".join(text.split()), sources=sources, data=data)


def _is_quoted(source: object) -> bool:
    return isinstance(source, Source) and all(
        isinstance(each, str) for each in (source.conversation_id, source.message_id, source.quote)
    )


def _as_stored(quote: str, message: Message) -> str | None:
    """The exact part of the message. A quote from its prose may have markup inside it there."""
    if not (quote := quote.strip()) or quote in message.content:
        return quote or None
    span = read_message(message).find_shown(quote)
    return message.content[span.start : span.end] if span else None


def _as_memory(finding: Finding, step: str, user: str, messages: Messages) -> Memory | None:
    """None unless every quote is in the message that it cites."""
    sources, times = [], []
    for source in finding.sources:
        if (cited := messages.get((source.conversation_id, source.message_id))) is None:
            return None
        conversation, message = cited
        if (quote := _as_stored(source.quote or "", message)) is None:
            return None
        sources.append(replace(source, quote=quote))
        times.append(conversation.time_of(message))
    anchor = sources[0].conversation_id, sources[0].message_id, sources[0].quote
    return Memory(
        id=memory_id(FINDING_PREFIX + step, user, *anchor),
        kind="insight",
        user=user,
        text=finding.text,
        valid_from=max(filter(None, times), default=None),
        sources=list(dict.fromkeys(sources)),
        data={"premises": [], "asserted_by": "plug-in", "step": step, "details": finding.data},
    )
