"""The routes, the page and the guards put together, and the socket and server that offer them."""

import socket
from ipaddress import ip_address
from typing import Annotated

import uvicorn
from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from starlette.types import ASGIApp

import chunkwright
from chunkwright import UsageError
from chunkwright.app.terminal import printable
from chunkwright.app.web import (
    browsing,
    changing,
    inspecting,
    locating,
    queries,
    reviewing,
    scoring,
    searching,
    shapes,
    status,
    uploading,
)
from chunkwright.app.web.dependencies import Service, refuse_unknown
from chunkwright.app.web.guards import Access, Guard
from chunkwright.app.web.ids import EscapedIds
from chunkwright.app.web.static_files import STATIC, PageFiles

STATUSES = {chunkwright.NotFoundError: 404, chunkwright.SourceError: 409, chunkwright.StoreError: 503}
SHORTEST_TOKEN = 16


def make_application(service: Service, access: Access) -> FastAPI:
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="Chunkwright", version=chunkwright.__version__, docs_url=None, redoc_url=None)
    app.state.service, app.state.metrics = service, status.ServerMetrics()
    # This only describes the token. The guard checks it, before a body is read.
    described = [Security(HTTPBearer(auto_error=False))] if access.token else []
    checks = [Depends(refuse_unknown), *described]
    documents = (browsing, inspecting, uploading, changing)
    for routes in (searching, locating, queries, *documents, reviewing, scoring, status):
        app.include_router(
            routes.router, prefix="/api", dependencies=checks, responses={"4XX": {"model": shapes.Problem}}
        )
    app.include_router(_page_routes(access), include_in_schema=False)
    app.mount("/static", PageFiles(directory=STATIC))
    for kind in (chunkwright.ChunkwrightError, RequestValidationError, OSError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(EscapedIds)
    app.add_middleware(status.Timing, app.state.metrics)
    app.add_middleware(Guard, access, service.max_upload)
    return app


def _page_routes(access: Access) -> APIRouter:
    router = APIRouter()

    @router.get("/")
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html", media_type="text/html")

    @router.post("/api/session", status_code=204, dependencies=[Depends(refuse_unknown)])
    def sign_in(token: Annotated[str, Body(embed=True)], request: Request, response: Response) -> None:
        """A page's pictures cannot send a header, so the token is exchanged for a cookie."""
        if not access.is_token(token.strip()):
            raise HTTPException(401, "That is not the token.")
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(*access.session(), httponly=True, samesite="strict", secure=secure)

    return router


def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        code, detail = 422, "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
    elif isinstance(error, OSError):
        code, detail = 507, f"The server cannot use its data folder: {error.strerror}."
    else:
        code = next((each for kind, each in STATUSES.items() if isinstance(error, kind)), 422)
        detail = str(error)
    return JSONResponse({"detail": printable(detail)}, code)


def listen(access: Access, port: int) -> socket.socket:
    if access.token is not None and not (len(access.token) >= SHORTEST_TOKEN and access.token.isascii()):
        raise UsageError(f"The token must have at least {SHORTEST_TOKEN} characters, all of them ASCII.")
    try:
        family, *_, address = socket.getaddrinfo(access.host, port, type=socket.SOCK_STREAM)[0]
        if access.token is None and not ip_address(address[0]).is_loopback:
            raise UsageError(
                f"Anyone who can reach {access.host} could read and delete your documents. To listen there, "
                "set CHUNKWRIGHT_TOKEN to a long random text."
            )
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise UsageError(f"Cannot listen on {access.host} port {port}: {error}") from error


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def make_server(application: ASGIApp) -> uvicorn.Server:
    """With no access log, since that would hold what people search for beside their addresses."""
    options = uvicorn.Config(
        application,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(options)
