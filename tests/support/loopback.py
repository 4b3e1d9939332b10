"""A scriptable HTTP server on 127.0.0.1, for testing real clients without a real service.

    with Loopback() as server:
        server.on("POST", "/v1/images/generations", Reply(status=429), Reply({"data": []}))
        ...  # point the client at server.url
        assert len(server.requests) == 2

A route plays its steps in order and repeats the last. A step is a `Reply`, or a function from
the `Received` request to one. A request that matches no route gets 501.
"""

import json
import re
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Reply:
    """What to send back: `body` goes as it is if bytes, as plain text if a string, else as JSON."""

    body: Any = None
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0.0
    drop: bool = False

    def encoded(self) -> tuple[bytes, str]:
        if isinstance(self.body, bytes):
            return self.body, "application/octet-stream"
        if isinstance(self.body, str):
            return self.body.encode(), "text/plain; charset=utf-8"
        return json.dumps(self.body).encode(), "application/json"


HANG = Reply(delay=3600, drop=True)
"""Read the request and say nothing until the server stops."""

DROP = Reply(drop=True)
"""Read the request and close the connection."""


@dataclass(frozen=True)
class Received:
    """A request as it arrived. Header names are in lower case."""

    method: str
    path: str
    query: str
    headers: Mapping[str, str]
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


Step = Reply | Callable[[Received], Reply]


class Loopback:
    """Serves scripted replies, one thread a connection, and keeps every request in `requests`."""

    def __init__(self) -> None:
        self.requests: list[Received] = []
        self._routes: list[tuple[str, re.Pattern[str], list[Step]]] = []
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def on(self, method: str, path: str, *steps: Step) -> None:
        """Answer requests whose whole path matches the regular expression; the newest route wins."""
        with self._lock:
            self._routes.insert(0, (method, re.compile(path), list(steps)))

    def sent(self, method: str, path: str = ".*") -> list[Received]:
        """The requests so far with this method and a path that matches."""
        return [r for r in self.requests if r.method == method and re.fullmatch(path, r.path)]

    def answer(self, request: Received) -> Reply:
        step = self._next_step(request)
        reply = step if isinstance(step, Reply) else step(request)
        return DROP if self._stopping.wait(reply.delay) else reply

    def _next_step(self, request: Received) -> Step:
        with self._lock:
            self.requests.append(request)
            for method, path, steps in self._routes:
                if method == request.method and path.fullmatch(request.path):
                    return steps.pop(0) if len(steps) > 1 else steps[0]
        return Reply(f"no route for {request.method} {request.path}", status=501)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256  # The default of 5 stalls a client that opens 32 connections at once.

    def __init__(self, script: Loopback) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # Clients time out, and are killed, on purpose.
            super().handle()

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = int(headers.get("content-length", 0))
        body = self.rfile.read(length)
        reply = DROP
        if len(body) == length:
            request = Received(self.command, url.path, url.query, headers, body)
            reply = self.server.script.answer(request)
        if reply.drop:
            self.close_connection = True
        else:
            self._send(reply)

    do_POST = do_PUT = do_DELETE = do_GET

    def _send(self, reply: Reply) -> None:
        body, content_type = reply.encoded()
        headers = {"content-type": content_type, "content-length": str(len(body))}
        headers |= {name.lower(): value for name, value in reply.headers.items()}
        self.send_response(reply.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """Keep test output quiet."""
