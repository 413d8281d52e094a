"""LangChain's stored history: the messages of `messages_to_dict` or `dumpd`."""

from dataclasses import replace

from distill.conversation import Conversation
from distill.ingest.formats import transcripts
from distill.ingest.formats.context import Context
from distill.ingest.formats.shapes import is_wrapped, unwrapped
from distill.records.fields import Record, objects


def recognise(record: Record) -> bool:
    return any(map(is_wrapped, objects(record.get("messages"))[:1]))


def read(record: Record, context: Context) -> Conversation:
    listed = list(map(unwrapped, objects(record["messages"])))
    conversation = transcripts.read(record | {"messages": listed}, context)
    if conversation.id or len(record) > 1:
        return conversation
    return replace(conversation, id=context.id_of_growing(conversation.messages))
