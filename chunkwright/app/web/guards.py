"""Who may ask: a web page elsewhere must not read or change the store through the user's browser."""

import hashlib
import hmac
import socket
from collections.abc import Collection
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

OPEN_PATHS = ("/api/health", "/api/session")
UPLOAD_PATH = "/api/documents"
LARGEST_OTHER_BODY = 1_000_000
FORM_OVERHEAD = 10_000
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True, slots=True)
class Access:
    host: str = "127.0.0.1"  # that the server listens on
    allowed_hosts: Collection[str] = ()
    token: str | None = field(default=None, repr=False)

    def knows_host(self, name: str) -> bool:
        """Another name that leads here is someone's attempt to rebind it. An address cannot be rebound."""
        if name in ("localhost", self.host.lower(), *map(str.lower, self.allowed_hosts)):
            return True
        try:
            return ip_address(name).is_loopback or self.token is not None
        except ValueError:
            return self.token is not None and name == socket.gethostname().lower()

    def session(self) -> tuple[str, str]:
        """The cookie's name and value. Ports share cookies, so each token has a name of its own."""
        proof = hmac.new((self.token or "").encode(), b"session", hashlib.sha256).hexdigest()
        return f"chunkwright-{proof[:8]}", proof[8:]

    def is_token(self, given: str) -> bool:
        return self.token is not None and _same(given, self.token)

    def admits(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        name, proof = self.session()
        by_header = scheme.lower() == "bearer" and self.is_token(given.strip())
        return self.token is None or by_header or _same(request.cookies.get(name, ""), proof)


class Guard:
    def __init__(self, app: ASGIApp, access: Access, max_upload: int) -> None:
        self._app, self._access, self._max_upload = app, access, max_upload

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        limit = self._max_upload + FORM_OVERHEAD if scope["path"] == UPLOAD_PATH else LARGEST_OTHER_BODY
        try:
            self._check(Request(scope), limit)
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            return await answer(scope, receive, send_with_headers)
        return await self._app(scope, self._limited(receive, limit), send_with_headers)

    def _check(self, request: Request, limit: int) -> None:
        host, origin, path = (
            request.headers.get("host", ""),
            request.headers.get("origin"),
            request.scope["path"],
        )
        if not self._access.knows_host(_host_name(f"//{host}")):
            raise HTTPException(400, "This server does not answer to that host name. See --allow-host.")
        # A proxy may rewrite Host, and then the page's origin is one of the allowed names.
        proxied = _host_name(origin or "") in map(str.lower, self._access.allowed_hosts)
        foreign = origin is not None and origin.partition("://")[2].lower() != host.lower() and not proxied
        is_api = path.startswith("/api/")
        if foreign or (is_api and request.headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            raise HTTPException(403, "Requests from other sites' pages are refused.")
        if is_api and path not in OPEN_PATHS and not self._access.admits(request):
            raise HTTPException(401, "This server needs its token.", {"WWW-Authenticate": "Bearer"})
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large(limit)

    def _limited(self, receive: Receive, limit: int) -> Receive:
        """A body can also come in pieces, with no length declared."""
        left = limit

        async def counting() -> Message:
            nonlocal left
            message = await receive()
            if (left := left - len(message.get("body", b""))) < 0:
                raise too_large(limit)
            return message

        return counting


def too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"That is over the limit of {round(limit / 1e6, 1):g} MB.")


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), wanted.encode())
