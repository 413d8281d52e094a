"""The rarer shapes of each family. Every one says the same."""

import json

import pytest

from tests.logs.samples import HIDDEN, T0, as_csv, completion, iso, turns_of

SAID = ["Is it raining?", "A little.", "Umbrella?", "Yes, take one."]
TURNS = turns_of(SAID)
CALL = {"id": "k", "type": "function", "function": {"name": "weather", "arguments": "{broken"}}
WITH_TOOLS = [
    {"role": "developer", "content": HIDDEN},
    {"role": "user", "content": [{"type": "text", "text": SAID[0]}, {"type": "image_url"}]},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "k", "content": HIDDEN},
    *TURNS[1:3],
    {"role": "assistant", "content": None, "refusal": SAID[3]},
]


def span(id_, attributes, **more):
    listed = [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items()]
    return {
        "traceId": "t",
        "spanId": id_,
        "startTimeUnixNano": T0 * 10**9,
        "attributes": listed,
        **more,
    }


def spans(*listed):
    return [{"resourceSpans": [{"scopeSpans": [{"spans": listed}]}]}]


def event(side, turns):
    return span("", {f"gen_ai.{side}": json.dumps(turns)}) | {"name": f"gen_ai.content.{side}"}


def traces():
    return [
        {"id": f"t{n}", "timestamp": iso(T0 + n), "session_id": "s", "user_id": ""}
        | {"input": SAID[n], "output": json.dumps(SAID[n + 1])}
        for n in (2, 0)
    ]


def spend_row(n):
    head = {"request_id": f"r{n}", "call_type": "acompletion", "startTime": iso(T0 + n), "spend": 0}
    request = {"messages": {}, "proxy_server_request": {"messages": TURNS[:n]}, "user": "key-owner"}
    return head | request | {"session_id": f"s{n}", "response": completion("c", T0, SAID[n])}


def in_conversation(n):
    output = [{"type": "web_search_call", "id": f"w{n}"}, TURNS[n + 1]]
    response = {"object": "response", "id": f"r{n}", "created_at": T0 + n, "output": output}
    return {"request": {"input": SAID[n], "conversation": {"id": "s"}}, "response": response}


DIALECTS = {
    "fine-tuning": [{"messages": WITH_TOOLS}],
    "preference": [
        {
            "input": {"messages": TURNS[:3]},
            "preferred_output": TURNS[3:],
            "non_preferred_output": [{"role": "assistant", "content": HIDDEN}],
        }
    ],
    "spend rows": [spend_row(1), spend_row(3)],
    "list of items": [[TURNS[0], {"type": "reasoning", "summary": [{"text": HIDDEN}]}, *TURNS[1:]]],
    "conversation object": [in_conversation(0), in_conversation(2)],
    "bucket traces": traces(),
    "bucket traces as a table": as_csv(traces()),
    "span events": spans(
        span("a", {}, events=[event("prompt", TURNS[:3]), event("completion", TURNS[3:])])
    ),
    "indexed attributes": spans(
        span(
            "a",
            {f"gen_ai.prompt.{n + 8}.{k}": v for n in range(3) for k, v in TURNS[n].items()}
            | {"gen_ai.completion.0.content": SAID[3]},
        ),
        span("b", {"gen_ai.operation.name": "embeddings", "gen_ai.prompt.0.content": HIDDEN}),
    ),
    "html": [
        {
            "conversations": [
                {"from": "gpt", "value": f"<div><p>{text}</p></div>"}
                if n % 2
                else {"from": "human", "value": text}
                for n, text in enumerate(SAID)
            ]
        }
    ],
    "exchanges": as_csv([{"question": SAID[n], "answer": SAID[n + 1]} for n in (0, 2)]),
}


@pytest.mark.parametrize("name", DIALECTS)
def test_each_dialect_gives_the_dialogue(store, name):
    log = DIALECTS[name]
    add, content = (store.add_bytes, log.encode()) if isinstance(log, str) else (store.add, log)
    assert add(content, user="ana").rejected == 0
    assert store.said == {"ana": SAID}
