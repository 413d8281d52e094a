"""One small world, written out in each family's shape, with that family's traps."""

import csv
import io
import json
from datetime import UTC, datetime

T0 = 1_741_082_400  # 2025-03-04T10:00:00Z
TALKS = {
    ("ines", "t1"): [
        "Is the ferry to Hiiumaa running? My PIN is 4821.",
        "It runs every hour.",
        "yes",
        "Shall I book the noon crossing?",
        "yes",
        "Booked, reference FX-2210.",
    ],
    ("tariq", "t2"): ["My kiln stops at 600 °C.", "Check the thermocouple.", "Done.", "Good."],
}
EXPECTED = {
    user: [text.replace("4821", "[PIN]") for text in turns] for (user, _), turns in TALKS.items()
}
HIDDEN = "unseen musing"


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def turns_of(texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def calls():
    """(user, conversation, call id, time, request, reply) for each call, with the whole history."""
    for (user, id_), texts in TALKS.items():
        for n in range(1, len(texts), 2):
            yield user, id_, f"{id_}-{n}", T0 + 60 * n, turns_of(texts[:n]), texts[n]


def completion(id_, at, text):
    choices = [
        {"index": n, "message": {"role": "assistant", "content": each, "reasoning_content": HIDDEN}}
        for n, each in enumerate((text, HIDDEN))
    ]
    return {"id": id_, "object": "chat.completion", "created": at, "choices": choices}


def native():
    return [
        {"id": id_, "user_id": user, "created_at": iso(T0), "messages": turns_of(texts)}
        for (user, id_), texts in TALKS.items()
    ]


def openai():
    return [
        {
            "request": {"user": user, "messages": [{"role": "system", "content": f"{at}"}, *asked]},
            "response": completion(call, at, reply),
        }
        for user, _, call, at, asked, reply in calls()
    ]


def litellm():
    """With a made-up trace id on each request, and a failure before each success."""
    return [
        {
            "id": f"{call}-{status}",
            "trace_id": f"made-up-{call}",
            "call_type": "acompletion",
            "startTime": at - (status == "failure"),
            "status": status,
            "end_user": user,
            "metadata": {"user_api_key_user_id": "key-owner"},
            "messages": asked,
            "response": completion(call, at, reply) if status == "success" else {},
        }
        for user, _, call, at, asked, reply in calls()
        for status in ("failure", "success")
    ]


def helicone():
    """With only a recent window of the history."""
    return [
        {
            "request_id": call,
            "request_created_at": iso(at),
            "request_user_id": user,
            "request_properties": {"helicone-session-id": id_},
            "request_body": {"messages": asked[-3:]},
            "response_body": json.dumps(completion(call, at, reply)),
            "response_status": 200,
            "feedback_rating": True if reply == "Good." else None,
        }
        for user, id_, call, at, asked, reply in calls()
    ]


def responses():
    def record(user, call, parent, at, text, reply):
        output = [
            {"type": "reasoning", "summary": [{"type": "summary_text", "text": HIDDEN}]},
            {"role": "assistant", "content": [{"type": "output_text", "text": reply}]},
        ]
        return {
            "request": {"input": text, "user": user, "previous_response_id": parent},
            "response": {"object": "response", "id": call, "created_at": at, "output": output},
        }

    chain = [
        record(user, call, f"{id_}-{n - 2}" if n > 1 else None, at, asked[-1]["content"], reply)
        for user, id_, call, at, asked, reply in calls()
        for n in [len(asked)]
    ]
    return [*chain, record("ines", "fork", "t1-1", T0 + 61, HIDDEN, HIDDEN)]


def anthropic():
    return [
        {
            "timestamp": iso(at),
            "request": {"system": "Be brief.", "metadata": {"user_id": user}, "messages": asked},
            "response": {
                "id": call,
                "type": "message",
                "content": [
                    {"type": "thinking", "thinking": HIDDEN},
                    {"type": "text", "text": reply},
                ],
            },
        }
        for user, _, call, at, asked, reply in calls()
    ]


def chatgpt():
    def node(parent, role, text, **metadata):
        content = {"content_type": "text", "parts": [text]}
        message = {"author": {"role": role}, "content": content, "metadata": metadata}
        return {"parent": parent, "message": message}

    records = []
    for (user, id_), texts in TALKS.items():
        mapping = {"root": {"message": None}}
        mapping["n-1"] = node("root", "user", HIDDEN, is_visually_hidden_from_conversation=True)
        for n, turn in enumerate(turns_of(texts)):
            mapping[f"n{n}"] = node(f"n{n - 1}", turn["role"], turn["content"])
        mapping["abandoned"] = node("n0", "assistant", HIDDEN)
        head = {"conversation_id": id_, "user_id": user, "create_time": T0}
        records.append(head | {"mapping": mapping, "current_node": f"n{len(texts) - 1}"})
    return records


def claude():
    def message(id_, parent, sender, text):
        blocks = [{"type": "thinking", "thinking": HIDDEN}, {"type": "text", "text": text}]
        head = {"uuid": id_, "parent_message_uuid": parent, "sender": sender}
        return head | {"text": HIDDEN + text, "content": blocks}

    return [
        {
            "uuid": id_,
            "account": {"uuid": user},
            "created_at": iso(T0),
            "current_leaf_message_uuid": f"n{len(texts) - 1}",
            "chat_messages": [
                message(f"n{n}", f"n{n - 1}", ("human", "assistant")[n % 2], text)
                for n, text in enumerate(texts)
            ]
            + [message("abandoned", "n0", "assistant", HIDDEN)],
        }
        for (user, id_), texts in TALKS.items()
    ]


def sharegpt():
    return [
        {
            "id": id_,
            "user_id": user,
            "conversations": [
                {"from": ("human", "gpt")[n % 2], "value": t} for n, t in enumerate(texts[:-1])
            ],
            "chosen": {"from": "gpt", "value": texts[-1]},
            "rejected": {"from": "gpt", "value": HIDDEN},
        }
        for (user, id_), texts in TALKS.items()
    ]


def langfuse():
    """Only the trace names the user, and only its generation has the text."""
    records = []
    for user, id_, call, at, asked, reply in calls():
        shared = {"traceId": call, "type": "GENERATION", "startTime": iso(at)}
        records += [
            shared | {"id": f"{call}-g", "name": "chat", "input": asked, "output": reply},
            shared | {"id": f"{call}-t", "name": "title", "input": asked[:1], "output": HIDDEN},
            {"id": call, "timestamp": iso(at), "userId": user, "sessionId": id_, "input": None},
        ]
    return records


def opentelemetry():
    """Children come first, a span a line, and only the root names the user."""

    def batch(trace, span, parent, at, attributes):
        listed = [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items()]
        ids = {"traceId": trace, "spanId": span, "parentSpanId": parent}
        spans = [ids | {"startTimeUnixNano": f"{at}000000000", "attributes": listed}]
        return {"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": spans}]}]}

    def parts(turns):
        return json.dumps(
            [
                {"role": t["role"], "parts": [{"type": "text", "content": t["content"]}]}
                for t in turns
            ]
        )

    records = []
    for user, id_, call, at, asked, reply in calls():
        chat = {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": parts(asked),
            "gen_ai.output.messages": parts([{"role": "assistant", "content": reply}]),
        }
        records.append(batch(call, "child", "root", at, chat))
        records.append(batch(call, "root", "", at, {"user.id": user, "session.id": id_}))
    return records


def spans_without_sessions():
    return json.loads(json.dumps(opentelemetry()).replace("session.id", "other.id"))


def flat():
    return [
        {
            "Session ID": id_,
            "Customer ID": "" if n % 2 else user,
            "Sender": ("Customer", "BOT")[n % 2],
            "Message": text,
            "Sent At": (T0 + n) * 1000,
        }
        for (user, id_), texts in TALKS.items()
        for n, text in enumerate(texts)
    ]


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


WHOLE = (native, chatgpt, claude, sharegpt)
STITCHED = (openai, litellm, helicone, responses, anthropic, langfuse, opentelemetry, flat)
FAMILIES = {each.__name__: each for each in (*WHOLE, *STITCHED)}
