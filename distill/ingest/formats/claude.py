"""Claude.ai's data export."""

import re
from dataclasses import replace

from distill.conversation import Conversation, Message
from distill.ingest.formats.branches import newest_leaf, path_to
from distill.ingest.formats.context import Context
from distill.records.fields import Record, as_id, as_list, as_object, as_word, objects

_FILLER = re.compile(r"(?:```\s{0,3})?This block is not supported[^\n`]*(?:\s{0,3}```)?\n*")


def recognise(record: Record) -> bool:
    return "chatmessages" in record


def read(record: Record, context: Context) -> Conversation:
    title = as_word(record.get("name"))
    return Conversation(
        as_id(record.get("uuid")),
        as_id(record.get("userid")) or as_id(as_object(record.get("account")).get("uuid")),
        [m for raw in _live_branch(record, context) for m in _read_message(raw, context)],
        context.time(record.get("createdat")),
        {"title": title} if title else {},
    )


def _live_branch(record: Record, context: Context) -> list[Record]:
    listed = objects(record["chatmessages"])
    by_id = {as_id(each.get("uuid")): each for each in listed}
    if "" in by_id or not any(each.get("parent_message_uuid") for each in listed):
        return listed
    parents, before = {}, ""
    for key, each in by_id.items():  # a message from before parents were kept follows the last
        parents[key] = as_id(each.get("parent_message_uuid", before))
        before = key
    leaf = as_id(record.get("currentleafmessageuuid"))
    if leaf not in by_id:
        leaf = newest_leaf(parents, lambda key: context.time(by_id[key].get("created_at")))
    return [by_id[key] for key in path_to(leaf, parents)]


def _read_message(raw: Record, context: Context) -> list[Message]:
    content = as_list(raw.get("content")) or _FILLER.sub("", as_word(raw.get("text")))
    turns = context.turns({"role": raw.get("sender"), "content": content})
    if count := len(as_list(raw.get("attachments"))) + len(as_list(raw.get("files"))):
        turns[0] = replace(turns[0], metadata=turns[0].metadata | {"attachments": count})
    at = context.time(raw.get("created_at"))
    return [replace(each, id=as_id(raw.get("uuid")), created_at=at) for each in turns]
