"""Codex's sessions."""

from dataclasses import replace

from distill.conversation import Conversation, Message
from distill.ingest.formats.context import Context
from distill.ingest.formats.sessions.session import SessionFormat, Use, about, own_words, stamped
from distill.ingest.formats.turns import is_item, tool_result
from distill.records.fields import Record, as_id, as_object, as_word

_SHOWN = {"user_message": "user", "agent_message": "assistant"}
_IDE_REQUEST = "## My request for Codex:"
_INJECTED = "# AGENTS.md instructions"


def _is_its_own(event: Record) -> bool:
    return event.get("type") in ("session_meta", "response_item") and "payload" in event


def _use_of(event: Record) -> Use:
    kind, payload = event.get("type"), as_object(event.get("payload"))
    inner = as_word(payload.get("type"))
    if kind == "response_item":
        return "read" if inner == "message" or is_item(payload) else "unknown_event"
    if kind == "event_msg":
        return "read" if inner in (*_SHOWN, "thread_rolled_back") else "harness_event"
    if kind == "session_meta":
        return "read"
    return "harness_event" if kind in ("turn_context", "compacted") else "unknown_event"


def _session_of(event: Record) -> str:
    is_header = event["type"] == "session_meta"
    return as_word(as_object(event.get("payload")).get("id")) if is_header else ""


def _read(events: list[Record], context: Context) -> Conversation:
    payloads = [as_object(each.get("payload")) for each in events]
    header = payloads[0] if events[0]["type"] == "session_meta" else {}
    # Each turn is there twice. What was shown has no injected items, and the items have the tools.
    by_event = {"user"} & {_SHOWN.get(as_word(each.get("type"))) for each in payloads}
    by_event |= (
        set() if any(each.get("role") == "assistant" for each in payloads) else {"assistant"}
    )
    messages: list[Message] = []
    for number, (event, payload) in enumerate(zip(events, payloads, strict=True)):
        if payload.get("type") == "thread_rolled_back":
            messages = _rolled_back(messages, payload.get("num_turns"))
        elif event["type"] != "session_meta":
            said = _said(payload, by_event, context)
            messages += stamped(said, f"e{number}", context.time(event.get("timestamp")))
    is_sub_agent = "subagent" in as_object(header.get("source"))
    branch = as_object(header.get("git")).get("branch")
    metadata = about(agent="codex", project=header.get("cwd"), branch=branch)
    return Conversation(
        as_id(header.get("id")), "", [] if is_sub_agent else messages, None, metadata
    )


def _said(payload: Record, by_event: set[str], context: Context) -> list[Message]:
    kind = payload["type"]
    if kind in _SHOWN:
        turn = {"role": _SHOWN[kind], "content": payload.get("message")}
        said = context.turns(turn) if _SHOWN[kind] in by_event else []
    elif kind == "message":
        said = [m for m in context.turns(payload) if m.role not in (*by_event, "system")]
    elif kind.endswith("_output") and "output" in (result := as_object(payload.get("output"))):
        failed = bool(as_object(result.get("metadata")).get("exit_code"))
        said = [tool_result(result["output"], payload.get("call_id"), failed=failed)]
    else:
        said = context.turns(payload)
    return [replace(m, content=_typed(m.content)) if m.role == "user" else m for m in said]


def _typed(text: str) -> str:
    return "" if text.startswith(_INJECTED) else own_words(text.split(_IDE_REQUEST, 1)[-1])


def _rolled_back(messages: list[Message], turns: object) -> list[Message]:
    asked = [n for n, each in enumerate(messages) if each.role == "user"]
    return messages[: asked[-turns:][0]] if asked and type(turns) is int and turns > 0 else messages


FORMAT = SessionFormat("codex", _is_its_own, _use_of, _session_of, _read)
