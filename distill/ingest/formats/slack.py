"""A Slack export. A thread is a conversation, and a bot in it is the assistant."""

import html
import re

from distill.conversation import Message
from distill.decoding import composed
from distill.ingest.formats.context import Context
from distill.ingest.stitching.pieces import Piece, day_of
from distill.records.fields import Record, as_id, as_list, as_word, first, objects

_SPOKEN = ("", "bot_message", "thread_broadcast", "file_share", "me_message")
_LINK = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_ADDRESSED = re.compile(r"\s*<@(\w+)[^<>]*>[\s:,]*")


def recognise(record: Record) -> bool:
    return record.get("type") == "message" and "ts" in record and "role" not in record


def read(record: Record, context: Context) -> Piece | None:
    if as_word(record.get("subtype")) not in _SPOKEN:
        return None
    people, user, id_ = _people(context), as_id(record.get("user")), str(record["ts"])
    is_bot = record.get("botid") or not user or people.get(user, {}).get("is_bot")
    files = len(as_list(record.get("files")))
    text, kept = (
        _plain(as_word(record.get("text")), people),
        {"attachments": files} if files else {},
    )
    at, channel = context.time(record["ts"]), context.path.parent.name
    return Piece(
        "row",
        id=id_,
        user="" if is_bot else user,
        thread=str(record.get("threadts") or f"{channel}/{day_of(at)}"),
        at=at,
        reply=[Message(id_, "assistant" if is_bot else "user", text, metadata=kept)],
        is_new=True,
        is_current=True,
        metadata={"channel": channel},
    )


def _plain(text: str, people: dict[str, Record]) -> str:
    def shown(link: re.Match[str]) -> str:
        sign, target, label = link.groups()
        if sign == "@":
            return f"@{first(people.get(target, {}), 'real_name', 'name') or label or target}"
        return f"{sign.replace('!', '@')}{(label or target).lstrip('@')}"

    if (addressed := _ADDRESSED.match(text)) and people.get(addressed[1], {}).get("is_bot"):
        text = text[addressed.end() :]
    return composed(html.unescape(_LINK.sub(shown, text))).strip()


def _people(context: Context) -> dict[str, Record]:
    if "slack" not in context.remembered:
        listed = objects(context.text_beside("../users.json"))
        context.remembered["slack"] = {as_word(each.get("id")): each for each in listed}
    people: dict[str, Record] = context.remembered["slack"]
    return people
