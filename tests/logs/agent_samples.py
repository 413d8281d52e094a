"""One conversation, with a tool call in it, in the shape of each agent, framework and app."""

import html
import json
from functools import reduce

from tests.logs.samples import HIDDEN, T0, iso

SAID = ["Why is the build slow?", "The cache is off.", "Turn it on, José.", "It is on now."]
ASK, ANSWER, ASK_MORE, DONE = SAID
RESULT = "cache=off key=sk-proj-Zx81kPq7Lm20VbNc45RtYw93AsDfGh67"
ARGUMENTS = {"path": "ci.yml"}
CALL = {"id": "k", "function": {"name": "look", "arguments": json.dumps(ARGUMENTS)}}
OPENAI = [
    {"role": "user", "content": ASK},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "k", "content": RESULT},
    {"role": "assistant", "content": ANSWER},
    {"role": "user", "content": ASK_MORE},
    {"role": "assistant", "content": DONE},
]
REPLIES = (1, 3, 5)


def claude_line(id_, parent, role, content, reply=None, **more):
    message = {"role": role, "content": content} | ({"id": reply} if reply else {})
    head = {"type": role, "uuid": id_, "parentUuid": parent, "sessionId": "s", "message": message}
    return head | {"cwd": "/src/shop/api", "timestamp": iso(T0 + ord(id_))} | more


def claude_code():
    def text(said):
        return {"type": "text", "text": said}

    def use(id_):
        return {"type": "tool_use", "id": id_, "name": "look", "input": ARGUMENTS}

    result = {"type": "tool_result", "tool_use_id": "k", "content": RESULT}
    reminder = text(f"<system-reminder>{HIDDEN}</system-reminder>")
    line = claude_line
    return [
        {"type": "mood-of-the-month", "sessionId": "s"},
        {"type": "summary", "summary": HIDDEN, "leafUuid": "z"},
        line("a", None, "user", f"<command-name>/model</command-name><command-args>{HIDDEN}"),
        line("b", "a", "user", HIDDEN, isMeta=True),
        line("c", "b", "user", [reminder, text(ASK)]),
        line("d", "c", "assistant", [{"type": "thinking", "thinking": HIDDEN}], "r1"),
        line("e", "d", "assistant", [use("k")], "r1"),
        line("f", "e", "assistant", [use("k2")], "r1"),
        line("g", "e", "user", [result]),  # parallel calls fork the chain
        line("h", None, "user", HIDDEN, isSidechain=True),
        line("i", "f", "assistant", [text(ANSWER)], "r2"),
        line("j", "i", "user", HIDDEN),  # undone by a rewind
        line("k", "j", "assistant", [text(HIDDEN)], "r3"),
        line("l", None, "system", None, logicalParentUuid="i"),
        line("m", "l", "user", HIDDEN, isCompactSummary=True),
        line("n", "m", "user", [text("[Request interrupted by user]")]),
        line("o", "n", "user", ASK_MORE),
        line("p", "o", "novelty", None),
        line("q", "p", "assistant", [text(DONE)], "r4"),
    ]


def items():
    def said(role, text):
        kind = "input_text" if role == "user" else "output_text"
        return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}

    return [
        said("user", ASK),
        {"type": "reasoning", "summary": [{"text": HIDDEN}]},
        {"type": "function_call", "call_id": "k", **CALL["function"]},
        {"type": "function_call_output", "call_id": "k", "output": RESULT},
        *(
            said(role, text)
            for role, text in zip(("assistant", "user") * 2, SAID[1:], strict=False)
        ),
    ]


def codex():
    def shown(kind, text):
        return "event_msg", {"type": kind, "message": text}

    events = [
        ("session_meta", {"id": "s", "cwd": "/src/shop"}),
        ("response_item", {"type": "message", "role": "user", "content": HIDDEN}),
        ("mood_of_the_month", {}),
        shown("user_message", f"# Open tabs: {HIDDEN}\n## My request for Codex:\n{ASK}"),
        *(("response_item", each) for each in items()[:5]),
        shown("agent_message", ANSWER),
        shown("user_message", HIDDEN),
        ("event_msg", {"type": "thread_rolled_back", "num_turns": 1}),
        shown("user_message", ASK_MORE),
        *(("response_item", each) for each in items()[5:]),
    ]
    return [{"timestamp": iso(T0 + n), "type": k, "payload": p} for n, (k, p) in enumerate(events)]


def gemini_lines():
    result = [{"functionResponse": {"response": {"output": RESULT}}}]
    calls = [{"id": "k", "name": "look", "args": ARGUMENTS, "result": result}]
    return [
        {"sessionId": "s", "projectHash": "ab12"},
        {"id": "0", "type": "user", "content": f"/chat save {HIDDEN}"},
        {"id": "1", "type": "user", "content": [{"text": ASK}]},
        {"id": "2", "type": "gemini", "content": ""},
        {"$set": {"lastUpdated": iso(T0)}},
        {"id": "2", "type": "gemini", "content": "", "thoughts": [HIDDEN], "toolCalls": calls},
        {"id": "3", "type": "gemini", "content": ANSWER},
        {"id": "4", "type": "info", "content": HIDDEN},
        {"id": "5", "type": "user", "content": ASK_MORE},
        {"id": "6", "type": "gemini", "content": DONE},
    ]


def open_webui():
    named = {"id": "k", "name": "look", "arguments": json.dumps(ARGUMENTS), "result": RESULT}
    attributes = " ".join(f'{name}="{html.escape(value)}"' for name, value in named.items())
    answer = f'<details type="reasoning">{HIDDEN}</details>\n'
    answer += f'<details type="tool_calls" {attributes}>{HIDDEN}</details>\n{ANSWER}'
    turns = [(None, ASK), ("0", answer), ("1", ASK_MORE), ("2", DONE), ("2", HIDDEN)]
    nodes = {
        str(n): {"parentId": parent, "role": "user" if n in (0, 2) else "assistant"}
        | {"content": text, "timestamp": T0 + n}
        for n, (parent, text) in enumerate(turns)
    }
    chat = {"id": "", "history": {"messages": nodes, "currentId": "3"}}
    return [{"id": "s", "user_id": "ana", "chat": chat, "created_at": T0, "updated_at": T0}]


def librechat(more=0):
    def node(children, n):
        parts = [{"type": "think", "think": HIDDEN}, {"type": "text", "text": ANSWER}]
        parts.append({"type": "tool_call", "tool_call": CALL["function"] | {"output": RESULT}})
        head = {"messageId": f"m{n}", "parentMessageId": f"m{n - 1}", "createdAt": iso(T0 + n)}
        said = {"text": "", "content": parts} if n == 1 else {"text": SAID[n % 4]}
        return [head | said | {"isCreatedByUser": not n % 2, "sender": "Zed", "children": children}]

    edited = node([], 0)[0] | {"messageId": "old", "text": HIDDEN}
    tree = [*reduce(node, reversed(range(4 + more)), []), edited]
    return [{"conversationId": "s", "exportAt": "09:14:02 GMT+0100", "messagesTree": tree}]


def langchain_messages():
    kinds = {"user": "human", "assistant": "ai", "tool": "tool"}
    calls = [{"name": "look", "args": ARGUMENTS, "id": "k"}]
    return [
        {"type": kinds[m["role"]], "content": m["content"] or "", "id": f"m{n}"}
        | {"tool_calls": calls if n == 1 else [], "tool_call_id": m.get("tool_call_id")}
        for n, m in enumerate(OPENAI)
    ]


def pydantic_ai():
    call = {"tool_name": "look", "tool_call_id": "k"}
    parts = [
        [{"part_kind": "user-prompt", "content": [ASK, {"kind": "image-url", "url": HIDDEN}]}],
        [{"part_kind": "thinking", "content": HIDDEN}, call | {"part_kind": "tool-call"}],
        [call | {"part_kind": "tool-return", "content": RESULT}],
        [{"part_kind": "text", "content": ANSWER}],
        [{"part_kind": "user-prompt", "content": ASK_MORE}, {"part_kind": "retry-prompt"}],
        [{"part_kind": "text", "content": DONE}],
    ]
    head = {"instructions": HIDDEN, "timestamp": iso(T0)}
    kinds = ("request", "response") * 3
    return [[head | {"kind": k, "parts": p} for k, p in zip(kinds, parts, strict=True)]]


def vercel():
    listed = [
        {"id": f"m{n}", "role": "assistant" if n % 2 else "user"}
        | {"parts": [{"type": "text", "text": text}]}
        for n, text in enumerate(SAID)
    ]
    tool = {"type": "tool-look", "toolCallId": "k", "state": "output-available", "output": RESULT}
    listed[1]["parts"][:0] = [{"type": "step-start"}, {"type": "reasoning", "text": HIDDEN}, tool]
    return [listed]


def contents():
    parts = [[{"text": each["content"]}] for each in OPENAI]
    parts[1] = [{"text": HIDDEN, "thought": True}, {"functionCall": {"name": "look", "args": {}}}]
    parts[2] = [{"function_response": {"name": "look", "response": {"out": RESULT}}}]
    return [{"role": "model" if n % 2 else "user", "parts": p} for n, p in enumerate(parts)]


def langfuse_trace(given, returned, generation):
    observations = [
        {"id": f"g{n}", "traceId": "t", "type": "GENERATION", "startTime": iso(T0 + n)}
        | dict(zip(("input", "output"), generation(n), strict=True))
        for n in reversed(REPLIES)
    ]
    head = {"id": "t", "timestamp": iso(T0), "sessionId": "s", "observations": observations}
    return head | {"input": given, "output": returned}


def langfuse_download():
    definition = {"role": "tool", "content": {"name": "look", "input_schema": {"title": HIDDEN}}}
    trace = langfuse_trace(
        json.dumps(json.dumps({"messages": OPENAI[4:5]})),
        json.dumps(json.dumps(OPENAI[5])),
        lambda n: (json.dumps([*OPENAI[:n], definition]), json.dumps(OPENAI[n])),
    )
    return [{"trace": trace, "observations": trace["observations"]}]


def langfuse_gemini():
    said = contents()

    def generation(n):
        return {"contents": said[:n], "config": {}}, {"content": said[n]}

    return [langfuse_trace({"new_message": said[4]}, {"content": said[5]}, generation)]


def bedrock():
    blocks = [[{"text": each["content"]}, {"cachePoint": {}}] for each in OPENAI]
    blocks[1] = [
        {"reasoningContent": {"text": HIDDEN}},
        {"toolUse": {"toolUseId": "k", "name": "look"}},
    ]
    blocks[2] = [{"toolResult": {"toolUseId": "k", "content": [{"text": RESULT}]}}]
    said = [{"role": "assistant" if n % 2 else "user", "content": b} for n, b in enumerate(blocks)]
    head = {"schemaType": "ModelInvocationLog", "identity": {"arn": HIDDEN}}
    calls = [
        head
        | {"requestId": f"r{n}", "timestamp": iso(T0 + n), "requestMetadata": {"userId": "ana"}}
        | {"input": {"inputBodyJson": {"messages": said[:n]}}}
        | {"output": {"outputBodyJson": {"output": {"message": said[n]}}}}
        for n in REPLIES
    ]
    return [*calls, head | {"input": {"inputBodyJson": {"inputText": HIDDEN}}}]


def langsmith():
    said = langchain_messages()
    names = {"human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}
    dumped = [{"lc": 1, "id": ["langchain", names[m["type"]]], "kwargs": m} for m in said]

    def run(n, kind, trace, inputs, outputs):
        head = {"id": f"{kind}{n}", "run_type": kind, "trace_id": trace, "session_id": HIDDEN}
        head |= {"parent_run_id": None if kind == "chain" else trace, "start_time": iso(T0 + n)}
        extra = {"metadata": {"thread_id": "s", "user_id": "ana"}}
        return head | {"inputs": {"messages": inputs}, "outputs": outputs, "extra": extra}

    side = {"generations": [[{"text": HIDDEN}]]}
    return [
        run(0, "chain", "chain0", [["user", ASK]], {"messages": said[:4]}),
        run(1, "llm", "chain0", [dumped[:1]], side) | {"name": "classifier"},
        run(5, "llm", "chain4", [dumped[:5]], {"generations": [[{"message": dumped[5]}]]}),
    ]


def openinference_messages(listed):
    call = {"tool_call.id": "k", "tool_call.function.name": "look"}
    return [
        {f"message.{name}": [call] if name == "tool_calls" else v for name, v in each.items()}
        for each in listed
    ]


def phoenix():
    return [
        {"span_kind": "LLM", "start_time": iso(T0 + n), "context.span_id": f"p{n}"}
        | {"context.trace_id": f"t{n}", "attributes.session.id": "s", "attributes.user.id": "ana"}
        | {"attributes.llm.input_messages": openinference_messages(OPENAI[:n])}
        | {"attributes.llm.output_messages": openinference_messages([OPENAI[n]])}
        for n in REPLIES
    ]


def otlp_value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": otlp_attributes(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(otlp_value, value))}}
    return {"stringValue": value}


def otlp_attributes(named):
    return [{"key": key, "value": otlp_value(value)} for key, value in named.items() if value]


def otlp_spans(attributes_of):
    spans = [
        {"traceId": f"t{n}", "spanId": f"p{n}", "startTimeUnixNano": str((T0 + n) * 10**9)}
        | {"attributes": otlp_attributes(attributes_of(n))}
        for n in REPLIES
    ]
    return [{"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}]


def openinference():
    def attributes_of(n):
        named = {"openinference.span.kind": "LLM", "session.id": "s"}
        for side, listed in (("input", OPENAI[:n]), ("output", [OPENAI[n]])):
            for number, each in enumerate(listed):
                start = f"llm.{side}_messages.{number}.message."
                named |= {start + k: v for k, v in each.items() if k != "tool_calls"}
                if "tool_calls" in each:
                    named[f"{start}tool_calls.0.tool_call.id"] = "k"
                    named[f"{start}tool_calls.0.tool_call.function.name"] = "look"
        return named

    return otlp_spans(attributes_of)


def otel_logs():
    """A call's reply comes in a later batch than its request, and nothing names a session."""

    def batch(n, events):
        head = {"traceId": f"t{n}", "spanId": f"p{n}", "timeUnixNano": str((T0 + n) * 10**9)}
        records = [head | {"eventName": name, "body": otlp_value(body)} for name, body in events]
        return {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}

    def event(turn):
        body = {k: turn.get(k) for k in ("content", "tool_calls")} | {
            "id": turn.get("tool_call_id")
        }
        return f"gen_ai.{turn['role']}.message", body

    return [
        batch(n, events)
        for n in REPLIES
        for events in (
            [*map(event, OPENAI[:n]), ("app.started", {"note": HIDDEN})],
            [("gen_ai.choice", {"message": OPENAI[n]})],
        )
    ]


def slack():
    people = [{"id": "ana", "name": "ana"}, {"id": "UB", "name": "helper", "is_bot": True}]
    texts = [f"<@UB> {ASK}", *SAID[1:]]
    said = [
        {"type": "message", "user": "UB" if n % 2 else "ana", "text": text}
        | {"ts": f"{T0 + n * 40_000}.000100", "thread_ts": f"{T0}.000100"}
        for n, text in enumerate(texts)
    ]
    joined = {"type": "message", "subtype": "channel_join", "text": HIDDEN, "ts": f"{T0}.000001"}
    members = {"users.json": people, "channels.json": [{"id": "C1"}], "integration_logs.json": [{}]}
    members |= {"ci/2025-03-04.json": [joined, *said[:2]], "ci/2025-03-05.json": said[2:]}
    return {name: json.dumps(value) for name, value in members.items()}


def swe_agent():
    history = [
        {"role": "user", "content": HIDDEN, "is_demo": True},
        {"role": "user", "content": ASK},
        {"role": "assistant", "content": HIDDEN, "thought": ANSWER, "action": "cat ci.yml"},
        {"role": "user", "content": RESULT, "message_type": "observation"},
        {"role": "assistant", "content": DONE, "tool_calls": [CALL]},
    ]
    return [{"history": history, "trajectory": [HIDDEN], "info": {"exit_status": "submitted"}}]


SAMPLES = {
    "claude_code": claude_code,
    "codex": codex,
    "gemini_cli lines": gemini_lines,
    "gemini_cli": lambda: [gemini_lines()[0] | {"messages": gemini_lines()[1:]}],
    "open_webui": open_webui,
    "librechat": librechat,
    "langchain": lambda: [[{"type": each["type"], "data": each} for each in langchain_messages()]],
    "pydantic_ai": pydantic_ai,
    "vercel": vercel,
    "openai items": lambda: [items()],
    "langfuse download": langfuse_download,
    "langfuse of Gemini": langfuse_gemini,
    "gemini": lambda: [{"contents": contents()}],
    "bedrock": bedrock,
    "langsmith": langsmith,
    "phoenix": phoenix,
    "opentelemetry of OpenInference": openinference,
    "opentelemetry logs": otel_logs,
}
"""Each name begins with that of its family."""
