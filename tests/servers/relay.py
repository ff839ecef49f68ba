"""A loopback HTTP server that hands requests on to a real one, so that tests can watch and disturb them."""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import urllib3


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: Any  # parsed; a list for JSON lines
    size: int


@dataclass
class Reply:
    status: int
    body: Any
    headers: dict[str, str] = field(default_factory=dict)


class Relay:
    """Set `intercept` to a function of the request. It returns a `Reply`, or None to let the request pass."""

    def __init__(self, upstream, tls=None):
        self.requests = []
        self.intercept = lambda request: None
        self._upstream = urllib3.connection_from_url(upstream, maxsize=8, retries=False, timeout=120)
        self._sockets = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.relay = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, request):
        self.requests.append(request)
        return self.intercept(request) or self.forward(request)

    def forward(self, request):
        lines = request.body if isinstance(request.body, list) else [request.body]
        payload = None if request.body is None else "".join(json.dumps(line) + "\n" for line in lines)
        target = f"{request.path}?{urlencode(request.query)}"
        response = self._upstream.urlopen(
            request.method, target, payload, {"content-type": "application/json"}
        )
        return Reply(response.status, response.json())

    def stop(self):
        self._server.shutdown()
        self._server.server_close()
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._upstream.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.relay._sockets.append(self.connection)

    def do_GET(self):
        target = urlsplit(self.path)
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        if target.path.endswith(("/_bulk", "/_msearch")):
            body = [json.loads(line) for line in raw.splitlines()]
        else:
            body = json.loads(raw) if raw else None
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, target.path, dict(parse_qsl(target.query)), headers, body, len(raw))
        reply = self.server.relay.answer(request)
        payload = json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(payload),
            **reply.headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *_):
        pass
