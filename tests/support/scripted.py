"""Scripted HTTP servers on loopback: a model provider, and a service for tools to call."""

import contextlib
import itertools
import json
import re
import socket
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Any
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw) if self.raw else None

    @property
    def prompt(self):
        return "\n".join(str(message["content"] or "") for message in self.body["messages"])

    @property
    def tools(self):
        """The tools on offer, by name."""
        return {tool["function"]["name"]: tool["function"] for tool in self.body.get("tools", [])}

    @property
    def results(self):
        """The text of each tool result, oldest first."""
        return [message["content"] for message in self.body["messages"] if message["role"] == "tool"]

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


@dataclass
class Use:
    """A model's call to a tool. Arguments that are text are sent as they are."""

    name: str
    arguments: Any = field(default_factory=dict)
    id: str | None = None  # by default, a new one
    extra: dict = field(default_factory=dict)  # the provider's own fields


def calling(name, /, **arguments):
    """An answer that calls one tool. For several, or with text, use `Answer(text, calls=[Use(...)])`."""
    return Answer(calls=[Use(name, arguments)])


@dataclass
class Raw:
    """A provider's reply, sent as it is: one body, or a list of a stream's chunks."""

    body: Any


@dataclass
class Answer:
    """A reply with more than content. With `hold`, it waits for that event; a stream sends its first word first."""

    content: Any = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    hold: threading.Event | None = None
    hold_after: str = ""  # the streamed word after which to hold, if not the first
    pace: float = 0  # seconds between streamed words
    finish: str | None = "stop"  # None cuts the reply off
    usage: tuple[int, int] | None = None
    calls: list[Use] = field(default_factory=list)
    extra: dict = field(default_factory=dict)  # the provider's own fields of the message
    indexed: bool = True  # whether the streamed pieces of a call carry its index


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        address, raw = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length") or 0))
        if len(raw) < int(self.headers.get("Content-Length") or 0):  # its sender was killed
            return
        with contextlib.suppress(OSError):
            self.server.handle(
                Request(self.command, address.path, dict(parse_qsl(address.query)), self.headers, raw), self
            )

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def send(self, content, status=200, headers=None):
        is_json = not isinstance(content, str | bytes)
        body = (
            content if isinstance(content, bytes) else (json.dumps(content) if is_json else content).encode()
        )
        self.begin(
            status,
            {
                "Content-Type": "application/json" if is_json else "text/plain",
                **(headers or {}),
                "Content-Length": len(body),
            },
        )
        self.wfile.write(body)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

    def log_message(self, *args):
        pass


class Scripted(ThreadingHTTPServer):
    """`requests` records what came. A script is content, an `Answer`, or a function from a `Request` to either."""

    request_queue_size = 512
    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.closed = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.2], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closed.set()
        threading.Thread(target=lambda: (self.shutdown(), self.server_close()), daemon=True).start()

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, address)

    def answer(self, script, request):
        value = script(request) if callable(script) else script
        answer = value if isinstance(value, Answer) else Answer(value)
        self.closed.wait(answer.delay)
        return answer

    def hold(self, answer):
        while answer.hold and not answer.hold.wait(0.05) and not self.closed.is_set():
            pass


class Service(Scripted):
    def __init__(self):
        super().__init__()
        self.routes = {}

    def on(self, path, script):
        """Answer requests whose path starts like this. Returns the address."""
        self.routes[path] = script
        return self.url + path

    def calls(self, path):
        return [request for request in self.requests if request.path.startswith(path)]

    def handle(self, request, handler):
        self.requests.append(request)
        path = max((path for path in self.routes if request.path.startswith(path)), key=len, default=None)
        answer = self.answer(self.routes.get(path, Answer({"error": "no such route"}, 404)), request)
        self.hold(answer)
        if answer.finish is None:
            return handler.connection.shutdown(socket.SHUT_RDWR)
        handler.send(answer.content, answer.status, answer.headers)


class Provider(Scripted):
    """An OpenAI-compatible server. It takes scripts from `queue` in order, and then uses `script`."""

    def __init__(self):
        super().__init__()
        self.url += "/v1"
        self.queue = []
        self.call_ids = (f"call_{number}" for number in itertools.count(1))
        self.script = Answer({"error": {"message": "The provider's script has run out."}}, 400)
        self.embed = lambda text: [
            text.lower().count(letter) + 0.01 for letter in "abcdefghijklmnopqrstuvwxyz"
        ]

    def reply(self, *scripts):
        self.queue += scripts

    def handle(self, request, handler):
        if request.path.endswith("/models"):
            return handler.send({"object": "list", "data": [{"id": "scripted", "object": "model"}]})
        if request.path.endswith("/embeddings"):
            rows = [
                {"index": index, "embedding": self.embed(text)}
                for index, text in enumerate(request.body["input"])
            ]
            return handler.send({"data": rows, "usage": {"prompt_tokens": len(rows)}})
        self.requests.append(request)
        try:
            script = self.queue.pop(0)
        except IndexError:
            script = self.script
        answer = self.answer(script, request)
        if isinstance(answer.content, Raw):
            return self.send_raw(answer.content.body, handler)
        if answer.status != 200:
            return handler.send(
                answer.content or {"error": {"message": "Refused."}}, answer.status, answer.headers
            )
        text = (
            answer.content
            if isinstance(answer.content, str)
            else json.dumps(answer.content, ensure_ascii=False)
        )
        calls = [self.tool_call(use) for use in answer.calls]
        finish = "tool_calls" if calls and answer.finish == "stop" else answer.finish
        size = len(text) + sum(len(call["function"]["arguments"]) for call in calls)
        read, written = answer.usage or (len(request.prompt) // 4 + 1, size // 4 + 1)
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        if request.body.get("stream"):
            return self.stream(text, calls, finish, answer, usage, handler)
        self.hold(answer)
        if answer.finish is None:
            return handler.connection.shutdown(socket.SHUT_RDWR)
        message = {"role": "assistant", "content": text, **answer.extra}
        if calls:
            message |= {"content": text or None, "tool_calls": calls}
        choice = {"index": 0, "message": message, "finish_reason": finish}
        handler.send({"object": "chat.completion", "choices": [choice], "usage": usage})

    def tool_call(self, use):
        arguments = use.arguments
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments, ensure_ascii=False)
        call_id = next(self.call_ids) if use.id is None else use.id
        function = {"name": use.name, "arguments": arguments}
        return {"id": call_id, "type": "function", "function": function, **use.extra}

    def send_raw(self, body, handler):
        if not isinstance(body, list):
            return handler.send(body)
        events = [*map(json.dumps, body), "[DONE]"]
        handler.send(
            "".join(f"data: {event}\n\n" for event in events), 200, {"Content-Type": "text/event-stream"}
        )

    def deltas(self, text, calls, answer):
        if answer.extra:
            yield answer.extra
        for word in re.findall(r"\S+\s*|\s+", text):
            yield {"content": word}
        for index, call in enumerate(calls):
            place = {"index": index} if answer.indexed else {}
            yield {"tool_calls": [place | call | {"function": call["function"] | {"arguments": ""}}]}
            arguments = call["function"]["arguments"]
            size = max(5, len(arguments) // 20)
            for start in range(0, len(arguments), size):
                yield {"tool_calls": [place | {"function": {"arguments": arguments[start : start + size]}}]}

    def stream(self, text, calls, finish, answer, usage, handler):
        def event(**body):
            handler.chunk(f"data: {json.dumps({'object': 'chat.completion.chunk', **body})}\n\n")

        handler.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for delta in self.deltas(text, calls, answer):
            event(choices=[{"index": 0, "delta": delta, "finish_reason": None}])
            if answer.hold_after in ("", delta.get("content")):
                self.hold(answer)
            time.sleep(answer.pace)
        if answer.finish:
            event(choices=[{"index": 0, "delta": {}, "finish_reason": finish}])
            event(choices=[], usage=usage)
            handler.chunk("data: [DONE]\n\n")
        handler.chunk("")
