"""Gemini's `contents`: a request or a line for tuning, and Google AI Studio's saved prompts."""

from distill.conversation import Conversation
from distill.ingest.formats import transcripts
from distill.ingest.formats.context import Context
from distill.ingest.formats.shapes import gemini_request
from distill.records.fields import Record, as_list, as_object, as_word, objects


def recognise(record: Record) -> bool:
    if "chunkedprompt" in record:
        return True
    return "response" not in record and any("parts" in c for c in objects(record.get("contents")))


def read(record: Record, context: Context) -> Conversation:
    request = gemini_request(record)
    if "chunkedprompt" in record:
        chunks = objects(as_object(record["chunkedprompt"]).get("chunks"))
        request["messages"] = [
            {"role": each.get("role"), "content": as_word(each.get("text"))}
            for each in chunks
            if not each.get("isThought")
        ]
    replies = [each.get("content") for each in objects(record.get("candidates"))[:1]]
    request["messages"] = as_list(request["messages"]) + replies
    kept = {name: value for name, value in record.items() if name != "systeminstruction"}
    return transcripts.read(kept | request, context)
