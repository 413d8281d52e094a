"""An OpenAI-compatible server on loopback: chat, embeddings, files and batches.

    with MockOpenAI() as server:
        server.answers["summarise"] = lambda payload: {"title": "…", "summary": "…"}
        report, snapshot = distil(folder, logs, server.settings() + only_steps("summaries"))
        assert server.chats[0].jobs == [("summarise", {…})]

A job is answered by the first of these that applies, and packed requests are unpacked for you:
`answers[job name]`, a function of the payload; the local analyst, inside `server.local_answers()`
and for a run in this process; or the emptiest reply that fits the schema.

`server.script` lists how to treat the next chat requests, one entry each, and `server.always`
treats those after that. An entry is a `Response` (see `text` and `error`), `DROP`, `TRICKLE`,
None for the usual answer, or a function from the `Chat` to any of these:

    server.script = [error(429, headers={"Retry-After": "1"}), text("plain words"), DROP]

`server.answer_files(folder)` answers a workspace's batch files, and `server.end_batches()` ends
the batches submitted to the Batch API. Both follow the script too.
"""

import json
import re
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

from distill.analysts.chat.prompts import BUILT_IN
from distill.analysts.chat.requests import Task
from distill.analysts.local.analyst import answer_locally
from distill.text.tokens import count_tokens

DIMENSIONS = 64
MAX_TRICKLES = 200


@dataclass
class Response:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


DROP = Response(0, None)
"""Close the connection without a word."""
TRICKLE = Response(200, None)
"""Send a space now and then, and never the reply."""


def text(content, finish_reason="stop", usage=None, **message):
    """A completion with this content. Its usage is counted, unless given."""
    choice = {"index": 0, "finish_reason": finish_reason}
    choice["message"] = {"role": "assistant", "content": content, **message}
    body = {"id": "chatcmpl-1", "object": "chat.completion", "created": 0, "choices": [choice]}
    return Response(200, body | ({} if usage is None else {"usage": usage}))


def error(status, message="Something went wrong.", code=None, headers=None):
    return Response(status, {"error": {"message": message, "code": code}}, headers or {})


@dataclass
class Chat:
    """One chat request."""

    body: dict
    headers: dict = field(default_factory=dict)

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema")

    @property
    def data(self):
        with suppress(ValueError):
            return json.loads(self.body["messages"][-1]["content"].split("\n\nInput:\n")[-1])

    @property
    def packed(self):
        return isinstance(self.data, dict) and "job1" in self.data

    @property
    def name(self):
        if self.schema:
            return self.schema["name"]
        instructions = self.body["messages"][0]["content"]
        prompts = {p.stem: p.read_text(encoding="utf-8").strip() for p in BUILT_IN.glob("*.md")}
        return next((name for name, words in prompts.items() if words in instructions), None)

    @property
    def jobs(self):
        """The name and payload of each job in it."""
        return [(self.name, each) for each in (self.data.values() if self.packed else [self.data])]

    @property
    def billed_text(self):
        """The schema counts too, as it does at OpenAI."""
        schema = json.dumps(self.schema, separators=(",", ":")) if self.schema else ""
        return "".join(m["content"] for m in self.body["messages"]) + schema

    @property
    def tokens(self):
        return count_tokens(self.billed_text)


def emptiest(schema, definitions):
    if "$ref" in schema:
        return emptiest(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return emptiest(schema["anyOf"][-1], definitions)
    if "enum" in schema:
        return schema["enum"][0]
    if "properties" in schema:
        return {name: emptiest(each, definitions) for name, each in schema["properties"].items()}
    values = {"string": "Something.", "array": [], "integer": 1, "number": 1, "boolean": False}
    return values.get(schema.get("type"))


def embedding(words):
    """A bag of words, so that texts which share words are near each other."""
    vector = [0.01] * DIMENSIONS
    for word in re.findall(r"\w+", words.lower()):
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return vector


class MockOpenAI:
    def __init__(self):
        self.answers, self.script, self.always = {}, [], None
        self.chats, self.embedded = [], []
        """Every chat request, and the inputs of every request for embeddings."""
        self.files, self.batches, self.count = {}, [], count_tokens
        self.intercept = lambda method, path, serve: serve()
        """Replace it to tamper with any route."""
        self._jobs, self._ids, self._lock = {}, iter(range(10**9)), threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def settings(self, **more):
        """A [chat] table for this server. Lines added after it belong to that table."""
        values = {"model": "mock", "base_url": self.url, "backoff_s": 0.001} | more
        return "[chat]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in values.items())

    @contextmanager
    def local_answers(self):
        make_task = Task.of

        def remember(key, job, step, prompt):
            task = make_task(key, job, step, prompt)
            self._jobs[job.name, json.dumps(json.loads(task.data))] = job
            return task

        with patch.object(Task, "of", remember):
            yield self

    def good_reply(self, chat):
        """The usual answer to a request, as a dict."""
        replies = [self._answer(chat, name, payload) for name, payload in chat.jobs]
        return dict(zip(chat.data, replies, strict=True)) if chat.packed else replies[0]

    def answer_files(self, folder, edit=lambda lines: lines):
        """Returns how many requests there were. `edit` may change a file's list of lines."""
        before = len(self.chats)
        for path in sorted(folder.glob("data/batches/*.requests.jsonl")):
            lines = edit(self._run_batch(path.read_bytes()))
            path.with_name(path.name.replace(".requests.", ".responses.")).write_bytes(
                _jsonl(lines)
            )
        return len(self.chats) - before

    def end_batches(self, status="completed", finished=None):
        """`finished` is how many requests of each batch are run; the others expire."""
        for batch in self.batches:
            if batch["status"] == "in_progress":
                lines = self._run_batch(self.files[batch["input_file_id"]], finished)
                good = [n for n in lines if n["response"] and n["response"]["status_code"] == 200]
                bad = [line for line in lines if line not in good]
                batch["status"] = status
                batch["output_file_id"] = self._store(_jsonl(good)) if good else None
                batch["error_file_id"] = self._store(_jsonl(bad)) if bad else None

    def chat(self, body, headers=None):
        chat = Chat(body, headers or {})
        with self._lock:
            self.chats.append(chat)
            entry = self.script.pop(0) if self.script else self.always
        response = entry(chat) if callable(entry) else entry
        if response is None:
            reply = self.good_reply(chat)
            response = text(json.dumps(reply, ensure_ascii=False, separators=(",", ":")))
        if isinstance(response.body, dict) and response.body.get("choices"):
            written = self.count(str(response.body["choices"][0]["message"]["content"] or ""))
            usage = {"prompt_tokens": self.count(chat.billed_text), "completion_tokens": written}
            return Response(200, {"usage": usage} | response.body)
        return response

    def route(self, method, path, headers, content):
        match method, *path.partition("?")[0].split("/")[1:]:
            case "POST", "v1", "chat", "completions":
                return self.chat(json.loads(content), headers)
            case "POST", "v1", "embeddings":
                return self._embed(json.loads(content)["input"])
            case "POST", "v1", "files":
                form = f"Content-Type: {headers['content-type']}\r\n\r\n".encode() + content
                part = next(p for p in message_from_bytes(form).walk() if p.get_filename())
                return Response(
                    200, {"id": self._store(part.get_payload(decode=True)), "created_at": 1}
                )
            case "GET", "v1", "files", name, "content" if name in self.files:
                return Response(200, self.files[name])
            case "DELETE", "v1", "files", name if self.files.pop(name, None):
                return Response(200, {"id": name, "deleted": True})
            case "POST", "v1", "batches":
                batch = {"id": f"batch_{next(self._ids)}", "status": "in_progress", "created_at": 1}
                self.batches.append(batch | json.loads(content))
                return Response(200, self.batches[-1])
            case "GET", "v1", "batches":
                return Response(200, {"data": self.batches[::-1], "has_more": False})
            case "GET", "v1", "batches", name if any(b["id"] == name for b in self.batches):
                return Response(200, next(b for b in self.batches if b["id"] == name))
        return error(404, "Not found.")

    def _answer(self, chat, name, payload):
        if name in self.answers:
            return self.answers[name](payload)
        if job := self._jobs.get((name, json.dumps(payload))):
            with self._lock:
                return answer_locally(job).model_dump(mode="json")
        if name == "probe":
            return {"sum": sum(payload["numbers"])}
        definitions = chat.schema["schema"].get("$defs", {})
        return emptiest(definitions.get("OneReply", chat.schema["schema"]), definitions)

    def _embed(self, inputs):
        self.embedded.append(inputs)
        data = [{"index": n, "embedding": embedding(each)} for n, each in enumerate(inputs)]
        usage = {"prompt_tokens": sum(map(count_tokens, inputs))}
        return Response(200, {"data": data[::-1], "usage": usage})

    def _run_batch(self, content, finished=None):
        """The lines of output, in reverse: a batch keeps no order."""
        lines = []
        for number, request in enumerate(map(json.loads, content.splitlines())):
            line = {"custom_id": request["custom_id"], "response": None, "error": None}
            if finished is None or number < finished:
                response = self.chat(request["body"])
                line["response"] = {"status_code": response.status, "body": response.body}
            else:
                line["error"] = {"code": "batch_expired", "message": "The batch expired."}
            lines.append(line)
        return lines[::-1]

    def _store(self, content):
        name = f"file-{next(self._ids)}"
        self.files[name] = content
        return name


def _jsonl(lines):
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock, headers = self.server.mock, {k.lower(): v for k, v in self.headers.items()}
        content = self.rfile.read(int(headers.get("content-length", 0)))
        response = mock.intercept(
            self.command, self.path, lambda: mock.route(self.command, self.path, headers, content)
        )
        if response is DROP:
            return
        if response is TRICKLE:
            self._trickle()
            return
        body = (
            response.body
            if isinstance(response.body, bytes)
            else json.dumps(response.body).encode()
        )
        with suppress(ConnectionError):  # the client has given up
            self.send_response(response.status)
            own = {"Content-Type": "application/json", "Content-Length": len(body)}
            for name, value in (own | response.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def _trickle(self):
        with suppress(ConnectionError):
            self.send_response(200)
            self.end_headers()
            for _ in range(MAX_TRICKLES):
                self.wfile.write(b" ")
                time.sleep(0.05)

    do_GET = do_DELETE = do_POST

    def log_message(self, *_):
        pass
