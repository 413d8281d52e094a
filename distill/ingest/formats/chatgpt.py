"""ChatGPT's data export."""

import re
from collections import defaultdict
from dataclasses import replace

from distill.conversation import Conversation, Message
from distill.ingest.feedback import outcome_of, score
from distill.ingest.formats.branches import newest_leaf, path_to
from distill.ingest.formats.context import Context
from distill.ingest.formats.turns import read_call, read_role, read_turn, tool_result
from distill.records.fields import Record, as_id, as_list, as_object, as_word, first, objects

_HIDDEN = {"user_editable_context", "model_editable_context", "thoughts", "reasoning_recap"}
_CITATION = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|【\\d[^【】]*†[^【】]*】|[\ue203-\ue206]")
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')


def recognise(record: Record) -> bool:
    return "mapping" in record and ("currentnode" in record or "createtime" in record)


def read(record: Record, context: Context) -> Conversation:
    id_ = as_id(first(record, "conversationid", "id"))
    nodes = {key: as_object(node) for key, node in as_object(record["mapping"]).items()}
    leaf = as_id(record.get("currentnode"))
    parents = {key: as_id(node.get("parent")) for key, node in nodes.items()}
    if leaf not in nodes:
        sent = {key: as_object(node.get("message")) for key, node in nodes.items()}
        leaf = newest_leaf(parents, lambda key: context.time(sent[key].get("create_time")))
    messages = [
        replace(message, id=as_id(raw.get("id")) or key, created_at=at)
        for key in path_to(leaf, parents)
        if (raw := as_object(nodes[key].get("message")))
        for at in [context.time(raw.get("create_time"))]
        for message in _read_message(raw, context)
    ]
    user, votes = _companions(context)
    scores = [
        score("rating", vote.get("rating")) | {"message_id": message.id}
        for message in messages
        for vote in votes.get((id_, message.id), ())
    ]
    metadata = {"title": as_word(record.get("title")), "feedback": scores}
    return Conversation(
        id_,
        as_id(record.get("userid")) or user,
        messages,
        context.time(record.get("createtime")),
        {name: value for name, value in metadata.items() if value},
        outcome_of(scores),
    )


def _read_message(raw: Record, context: Context) -> list[Message]:
    author, content = as_object(raw.get("author")), as_object(raw.get("content"))
    kind, metadata = as_word(content.get("content_type")), as_object(raw.get("metadata"))
    if kind in _HIDDEN or metadata.get("is_visually_hidden_from_conversation"):
        return []
    role = read_role(author.get("role"), context.roles)
    parts = as_list(content.get("parts")) or as_word(first(content, "text", "result"))
    if not isinstance(parts, str):
        parts = [_known_part(each) for each in parts if each]
    said = read_turn({"role": "user", "content": parts})[0]
    text = _CITATION.sub("", _ENTITY.sub(r"\1", said.content))
    if role == "tool":
        return [tool_result(text, name=author.get("name"), failed=kind == "system_error")]
    if (recipient := raw.get("recipient") or "all") != "all":
        call = read_call({"id": raw.get("id"), "name": recipient, "arguments": text})
        return [Message("", "assistant", "", tool_calls=[call])]
    if kind not in ("text", "multimodal_text", ""):
        return []
    count = max(said.metadata.get("attachments", 0), len(as_list(metadata.get("attachments"))))
    kept = {"attachments": count} if count else {}
    return [Message("", role, text, metadata=kept)] if text.strip() or kept else []


def _known_part(part: object) -> object:
    """Of the objects among the parts, only a transcription is speech."""
    if isinstance(part, str) or as_object(part).get("content_type") == "audio_transcription":
        return part
    return {"type": "file"}


def _companions(context: Context) -> tuple[str, dict[tuple[str, str], list[Record]]]:
    """The user and the votes, which lie in files of their own."""
    if "chatgpt" not in context.remembered:
        votes = defaultdict(list)
        for vote in objects(context.text_beside("message_feedback.json")):
            message = as_id(first(vote, "message_id", "id"))
            votes[as_id(vote.get("conversation_id")), message].append(vote)
        user = as_id(as_object(context.text_beside("user.json")).get("id"))
        context.remembered["chatgpt"] = user, votes
    user, votes = context.remembered["chatgpt"]
    return user, votes
