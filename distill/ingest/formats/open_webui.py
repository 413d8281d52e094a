"""Open WebUI's chats, from its export or its database."""

import html
import re
from dataclasses import replace

from distill.conversation import Conversation, Message
from distill.ingest.formats.branches import newest_leaf, path_to
from distill.ingest.formats.context import Context
from distill.ingest.formats.turns import is_item, read_call, tool_result
from distill.records.fields import Record, as_id, as_object, as_word, first, objects, unpacked

_DETAILS = re.compile(
    r'<details type="(reasoning|tool_calls|code_interpreter)"((?:\s+\w+="[^"]*")*)\s*>'
    r".*?(?:</details>\s*|\Z)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')


def recognise(record: Record) -> bool:
    chat = record.get("chat")
    return bool(chat) and not as_object(chat).keys().isdisjoint(("history", "messages"))


def read(record: Record, context: Context) -> Conversation | None:
    user, chat = as_id(record.get("userid")), as_object(record["chat"])
    if user.startswith("shared-"):  # the copy behind a chat's public link
        return None
    messages = [
        replace(message, id=as_id(raw.get("id")), created_at=context.time(raw.get("timestamp")))
        for raw in _live_branch(chat, as_id(record.get("currentmessageid")), context)
        for message in _read_message(raw, context)
    ]
    title = as_word(record.get("title") or chat.get("title"))
    return Conversation(
        as_id(record.get("id")) or as_id(chat.get("id")),
        user,
        messages,
        context.time(record.get("createdat")),
        {"title": title} if title else {},
    )


def _live_branch(chat: Record, current: str, context: Context) -> list[Record]:
    history = as_object(chat.get("history"))
    nodes = {k: {"id": k} | as_object(v) for k, v in as_object(history.get("messages")).items()}
    if not nodes:
        return objects(chat.get("messages"))
    parents = {key: as_id(node.get("parentId")) for key, node in nodes.items()}
    leaf = next((each for each in (current, as_id(history.get("currentId"))) if each in nodes), "")
    leaf = leaf or newest_leaf(parents, lambda key: context.time(nodes[key].get("timestamp")))
    return [nodes[key] for key in path_to(leaf, parents) if "role" in nodes[key]]


def _read_message(raw: Record, context: Context) -> list[Message]:
    content = raw.get("content")
    if raw.get("role") != "assistant" or isinstance(content, list):
        return context.turns({"role": raw.get("role"), "content": content})
    text, items = as_word(content), objects(raw.get("output"))
    steps = context.turns([each for each in items if is_item(each)])
    if not steps:
        calls = (found[2] for found in _DETAILS.finditer(text) if found[1] == "tool_calls")
        steps = [message for attributes in calls for message in _tool_use(attributes)]
    shown = _DETAILS.sub("", text).strip() or "\n".join(
        each.content for each in context.turns([i for i in items if i.get("type") == "message"])
    )
    return steps + context.turns({"role": "assistant", "content": shown})


def _tool_use(attributes: str) -> list[Message]:
    named = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(attributes)}
    call = read_call(named | {"arguments": unpacked(named.get("arguments"))})
    result = tool_result(unpacked(first(named, "result")), call["id"], named.get("name"))
    return [Message("", "assistant", "", tool_calls=[call]), result]
