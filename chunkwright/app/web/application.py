"""The routes, the page and the guards, put together."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

import chunkwright
from chunkwright.app.terminal import printable
from chunkwright.app.web import browsing, metrics, overview, queries, reviewing, searching, shapes, uploading
from chunkwright.app.web.guards import Access, Guard
from chunkwright.app.web.parameters import refuse_unknown
from chunkwright.app.web.service import Service

STATIC = Path(__file__).with_name("static")
STATUSES = {chunkwright.NotFoundError: 404, chunkwright.SourceError: 409, chunkwright.StoreError: 503}


def make_application(service: Service, access: Access) -> FastAPI:
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="Chunkwright", version=chunkwright.__version__, docs_url=None, redoc_url=None)
    app.state.service, app.state.metrics = service, metrics.Metrics()
    # This only describes the token. The guard checks it, before a body is read.
    described = [Security(HTTPBearer(auto_error=False))] if access.token else []
    checks = [Depends(refuse_unknown), *described]
    for routes in (searching, queries, browsing, uploading, reviewing, overview, metrics):
        app.include_router(
            routes.router, prefix="/api", dependencies=checks, responses={"4XX": {"model": shapes.Problem}}
        )
    app.include_router(_page_routes(access), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (chunkwright.ChunkwrightError, RequestValidationError, OSError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(metrics.Timing, app.state.metrics)
    app.add_middleware(Guard, access, service.max_upload)
    return app


def _page_routes(access: Access) -> APIRouter:
    router = APIRouter()

    @router.get("/")
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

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
        status, detail = 422, "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
    elif isinstance(error, OSError):
        status, detail = 507, f"The server cannot use its data folder: {error.strerror}."
    else:
        status = next((code for kind, code in STATUSES.items() if isinstance(error, kind)), 422)
        detail = str(error)
    return JSONResponse({"detail": printable(detail)}, status)
