"""From a conversation to the digest of its run."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from string import hexdigits

from distill.config.strategies import StrategySettings
from distill.conversation import Conversation
from distill.hashing import fingerprint
from distill.steps.strategies.reading.backing import typed_into
from distill.steps.strategies.reading.exchanges import Exchange
from distill.steps.strategies.reading.outcomes import bare_number, recorded_verdict
from distill.steps.strategies.reading.provenance import Provenance, suspects
from distill.steps.strategies.reading.recovery import recovery_of
from distill.steps.strategies.runs import Call, Mistake, Run
from distill.text.english.agreement import agrees, asks_for_agreement
from distill.text.keys import plain_key, plain_keys
from distill.text.tool_use.error_templates import error_template, error_words, mask
from distill.text.tool_use.metadata_keys import TASK_KEYS
from distill.text.tool_use.tool_names import role_of
from distill.text.voices import read_message

MAX_REQUEST_CHARACTERS = 400
MAX_MISTAKES = 50
NO_WORDS = "an error with no message"
ID_PREFIX, ID_DIGITS = "strategy-", 16


def task_of(conversation: Conversation, settings: StrategySettings) -> str | None:
    metadata = plain_keys(conversation.metadata)
    keys = [plain_key(settings.task_key)] if settings.task_key else TASK_KEYS
    given = (metadata[key] for key in keys if metadata.get(key) not in (None, ""))
    return next((fingerprint(str(task))[:16] for task in given), None)


def memories_given(conversation: Conversation) -> list[str]:
    given: set[str] = set()
    for metadata in (conversation.metadata, *(m.metadata for m in conversation.messages)):
        if named := metadata.get("memories"):
            # A table's cell holds the list as text, and an app may log whole memories.
            given.update(rest[:ID_DIGITS] for rest in str(named).split(ID_PREFIX)[1:])
    hashes = (each for each in given if len(each) == ID_DIGITS and not each.strip(hexdigits))
    return sorted(ID_PREFIX + each for each in hashes)


def digest(
    conversation: Conversation,
    exchanges: Sequence[Exchange],
    names: Collection[str],
    settings: StrategySettings,
) -> Run:
    verdict = recorded_verdict(conversation, settings)
    calls, mistakes = _replay(conversation, exchanges, names) if exchanges else ([], [])
    return Run(
        user=conversation.user,
        conversation=conversation.id,
        at=conversation.started_at,
        task=task_of(conversation, settings),
        request=mask(_request(conversation, exchanges[0]), names) if exchanges else "",
        outcome=verdict.outcome if verdict else "unknown",
        judged_by=verdict.judged_by if verdict else "nobody",
        grade=bare_number(conversation.outcome),
        tools=list(dict.fromkeys(each.tool for each in exchanges)),
        calls=calls,
        mistakes=mistakes,
        given=memories_given(conversation),
    )


def template_of(exchange: Exchange, names: Collection[str]) -> str:
    return error_template(exchange.error or "", exchange.inputs, names) or NO_WORDS


def _request(conversation: Conversation, first: Exchange) -> str:
    """What the user said before the agent first used a tool."""
    opening = conversation.messages[: first.position]
    own = (read_message(m).own for m in opening if m.role == "user")
    said = [each[:MAX_REQUEST_CHARACTERS] for each in own if each]
    return "\n".join(" ".join(each.split()) for each in said[:2])[:MAX_REQUEST_CHARACTERS]


def _replay(
    conversation: Conversation, exchanges: Sequence[Exchange], names: Collection[str]
) -> tuple[list[Call], list[Mistake]]:
    """Walk through the run, noting at each call what the agent had seen by then."""
    made_at = defaultdict(list)
    for index, exchange in enumerate(exchanges):
        made_at[exchange.position].append(index)
    answered = {id(each.reply): each for each in exchanges if each.reply}
    seen, calls = Provenance(), []
    seen.hear(f"{conversation.user} {json.dumps(conversation.metadata, default=str)}")
    mistakes: dict[tuple[str, tuple[str, ...]], tuple[Mistake, list[int]]] = {}
    asked, confirmed, turns = False, False, []
    for position, message in enumerate(conversation.messages):
        for index in made_at.get(position, ()):
            exchange = exchanges[index]
            if exchange.went_through:
                calls.append(_call(exchange, seen, confirmed))
            elif exchange.error is not None and len(mistakes) < MAX_MISTAKES:
                error = template_of(exchange, names)
                key = exchange.tool, error_words(error)
                if key not in mistakes:
                    mistakes[key] = _mistake(exchange, error, seen), []
                mistakes[key][1].append(index)
        seen.see(message, answered.get(id(message)))
        if message.role == "user" and (said := read_message(message)).shown:
            confirmed = asked and agrees(said.own[:MAX_REQUEST_CHARACTERS])
            turns.append(position)
        elif message.role == "assistant" and (said := read_message(message)).shown:
            asked = asks_for_agreement(said.own)
    return calls, [_with_sequel(*each, exchanges, turns) for each in mistakes.values()]


def _call(exchange: Exchange, seen: Provenance, confirmed: bool) -> Call:
    acts = role_of(exchange.tool) == "action"
    return Call(
        tool=exchange.tool,
        message=exchange.message,
        sources=seen.sources(exchange),
        inspected=seen.inspected(exchange) if acts else {},
        confirmed=confirmed and acts,
        values={k: fingerprint(repr(v))[:8] for k, v in exchange.arguments.items() if acts},
    )


def _mistake(exchange: Exchange, error: str, seen: Provenance) -> Mistake:
    return Mistake(
        tool=exchange.tool,
        message=exchange.reply.id if exchange.reply else exchange.message,
        error=error,
        typed=sorted(typed_into(exchange, " ".join(error_words(error)))),
        before=sorted(seen.fields),
        invented=seen.invented(exchange),
        suspects=suspects(exchange, error),
        overlooked=seen.overlooked(exchange, " ".join(error_words(error))),
    )


def _with_sequel(
    mistake: Mistake, indexes: list[int], exchanges: Sequence[Exchange], user_turns: list[int]
) -> Mistake:
    failures = [exchanges[index] for index in indexes]
    repeated = len({repr(each.arguments) for each in failures}) < len(failures)
    sequel = recovery_of(failures, exchanges[indexes[-1] + 1 :], user_turns)
    return mistake.model_copy(update={"repeated": repeated, **sequel})
