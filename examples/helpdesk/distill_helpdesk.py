"""Reads a help desk's tickets, and notes the orders that a customer had to bring up again."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from distill.extend import Finding, LogFormat, Source, Step

ORDER_NUMBER = re.compile(r"\bORD-\d+\b")


def is_ticket(record: dict[str, Any]) -> bool:
    return {"ticket", "requester", "comments"} <= record.keys()


def read_ticket(ticket: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield {
        "id": f"ticket-{ticket['ticket']}",
        "user_id": ticket["requester"],
        "created_at": ticket["opened"],
        "messages": [
            {"role": "assistant" if comment["staff"] else "user", "content": comment["body"]}
            for comment in ticket["comments"]
        ],
    }


def find_repeated_orders(conversations: list[dict[str, Any]]) -> Iterator[Finding]:
    mentions: dict[str, list[Source]] = defaultdict(list)
    for conversation in conversations:
        for message in conversation["messages"]:
            if message["role"] == "user":
                for order in ORDER_NUMBER.findall(message["prose"]):
                    mentions[order].append(Source(conversation["id"], message["id"], order))
    for order, sources in mentions.items():
        if (tickets := len({source.conversation_id for source in sources})) > 1:
            yield Finding(
                text=f"The user has raised order {order} in {tickets} separate tickets.",
                sources=sources,  # the earliest is first, so the id outlasts further tickets
                data={"order": order, "tickets": tickets},
            )


TICKETS = LogFormat(recognise=is_ticket, read=read_ticket)
REPEATED_ORDERS = Step(find=find_repeated_orders)
