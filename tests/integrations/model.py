"""A model on loopback that calls one tool and then says what that returned, in either API."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOOL = {"name": "search_conversations", "arguments": json.dumps({"query": "fridge ticket"})}
ANSWER = "Your ticket is KX-48231."


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.url = [], f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


def _response(said):
    item = {"type": "function_call", "id": "fc", "call_id": "call-1", **TOOL}
    if said:
        content = [{"type": "output_text", "text": said, "annotations": []}]
        item = {"type": "message", "id": "msg", "role": "assistant", "content": content}
    output = [item | {"status": "completed"}]
    return {"object": "response", "created_at": 1, "status": "completed", "output": output}


def _completion(said):
    calls = None if said else [{"id": "call-1", "type": "function", "function": TOOL}]
    message = {"role": "assistant", "content": said, "tool_calls": calls}
    choice = {"index": 0, "message": message, "finish_reason": "stop" if said else "tool_calls"}
    return {"object": "chat.completion", "created": 1, "choices": [choice]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        last, said = (request.get("input") or request["messages"])[-1], None
        if last.get("role") != "user":
            said = ANSWER if "KX-48231" in str(last) else "I found nothing."
        reply = _response(said) if "input" in request else _completion(said)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        # LangGraph replaces a message that has the id of an earlier one.
        named = {"id": f"r{len(self.server.requests)}", "model": request["model"]}
        self.wfile.write(json.dumps(reply | named).encode())

    def log_message(self, *arguments):
        """Quiet."""
