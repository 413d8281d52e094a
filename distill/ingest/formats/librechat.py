"""LibreChat's export of one chat."""

from dataclasses import replace

from distill.conversation import Conversation, Message
from distill.ingest.formats.branches import newest_leaf, path_to
from distill.ingest.formats.context import Context
from distill.ingest.formats.turns import read_call, tool_result
from distill.records.fields import Record, as_id, as_object, as_word, first, objects


def recognise(record: Record) -> bool:
    return "messagestree" in record or (
        "conversationid" in record
        and any("isCreatedByUser" in each for each in objects(record.get("messages"))[:1])
    )


def read(record: Record, context: Context) -> Conversation:
    listed = list(objects(first(record, "messagestree", "messages")))
    for node in listed:  # grows while it is walked
        listed += objects(node.get("children"))
    nodes = {as_id(each.get("messageId")) or str(n): each for n, each in enumerate(listed)}
    parents = {key: as_id(node.get("parentMessageId")) for key, node in nodes.items()}
    leaf = newest_leaf(parents, lambda key: context.time(nodes[key].get("createdAt")))
    messages = [
        replace(message, id=key, created_at=context.time(nodes[key].get("createdAt")))
        for key in (path_to(leaf, parents) if any(parents.values()) else nodes)
        for message in _read_message(nodes[key], context)
    ]
    user = next((each["user"] for each in listed if each.get("user")), record.get("user"))
    title = as_word(record.get("title"))
    metadata = {"title": title} if title else {}
    return Conversation(as_id(record.get("conversationid")), as_id(user), messages, None, metadata)


def _read_message(raw: Record, context: Context) -> list[Message]:
    if raw.get("error") is True:
        return []
    parts, steps = objects(raw.get("content")), []
    for used in (as_object(each["tool_call"]) for each in parts if "tool_call" in each):
        call = read_call(used)
        output = first(as_object(used.get("function")) or used, "output")
        steps += [Message("", "assistant", "", tool_calls=[call]), tool_result(output, call["id"])]
    content = [each for each in parts if each.get("type") == "text"] or as_word(raw.get("text"))
    role = "user" if raw.get("isCreatedByUser") else "assistant"
    return steps + context.turns({"role": role, "content": content})
