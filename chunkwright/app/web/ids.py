"""A document's id in a route. It can be any text, so a slash in it must stay escaped until it is routed."""

from typing import Annotated
from urllib.parse import quote, unquote, unquote_to_bytes

from pydantic import AfterValidator
from starlette.types import ASGIApp, Receive, Scope, Send

DocId = Annotated[str, AfterValidator(lambda escaped: unquote(escaped))]


class EscapedIds:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path", "").startswith("/api/documents/"):
            parts = (quote(unquote_to_bytes(part), safe="") for part in scope["raw_path"].split(b"/"))
            scope["path"] = "/".join(parts)
        await self._app(scope, receive, send)
