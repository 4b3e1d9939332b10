"""What the two web apps share: a listening socket, a server on a thread, and a guard against other sites."""

import errno
import ipaddress
import socket
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from miscast.errors import InputError

LOOPBACK = "127.0.0.1"
EVERYWHERE = frozenset({"0.0.0.0", "::"})
_BODY_BYTES = 2**20
_HEADERS = {
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "cross-origin-resource-policy": "same-origin",
}


class BackgroundServer:
    """Serves an app on a thread of its own, until `close`."""

    def __init__(self, app: ASGIApp, listener: socket.socket) -> None:
        # No access log, since every path holds a token.
        config = uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=5
        )
        self._server = uvicorn.Server(config)
        self._stopped = threading.Event()
        threading.Thread(target=self._run, args=(listener,), daemon=True).start()

    def _run(self, listener: socket.socket) -> None:
        try:
            self._server.run([listener])
        finally:
            listener.close()
            self._stopped.set()

    def wait(self) -> None:
        while not self._stopped.wait(0.5):  # Windows delivers Ctrl-C only between waits.
            pass

    def close(self) -> None:
        self._server.should_exit = True
        self.wait()


def listen(host: str, ports: Sequence[int]) -> socket.socket:
    """A socket on the first of the ports that is free."""
    for port in ports[:-1]:
        with suppress(InputError):
            return _bind(host, port)
    return _bind(host, ports[-1])


def _bind(host: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise InputError(f"There is no port {port}. Choose one from 1024 to 65535.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use. Choose another with --port, or leave that out."
            ) from None
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from None
    # Inherited by each connection. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class OriginGuard:
    """Turns away what another site's page could make a browser send, and adds headers that a reply lacks."""

    def __init__(self, app: ASGIApp, names: Collection[str], policy: str | None = None) -> None:
        """`names` are the host names by which the app may be reached; `policy` is its content security policy."""
        self._app = app
        self._names = {name.lower() for name in names}
        self._headers = _HEADERS | ({"content-security-policy": policy} if policy else {})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._refusal(Headers(scope=scope)) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> Response | None:
        host, length = headers.get("host", ""), headers.get("content-length", "0")
        if not self._is_ours(host):
            return PlainTextResponse("This app does not answer to this host name.", 403)
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return PlainTextResponse("This app takes no requests from other sites.", 403)
        if "transfer-encoding" in headers or int(length) > _BODY_BYTES:
            return PlainTextResponse(f"A request must state its length, at most {_BODY_BYTES:,} bytes.", 413)
        return None

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in self._names:
                return True
            address = ipaddress.ip_address(name)
        except ValueError:
            return False
        # Listening on every interface, any address may be ours. Unlike a name, it cannot be rebound.
        return address.is_loopback or bool(self._names & EVERYWHERE)
