"""The routes that say how the store and the server are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from time import monotonic
from typing import Any, get_args

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, Histogram, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chunkwright import StoreError, __version__
from chunkwright.app.web import shapes
from chunkwright.app.web.dependencies import Served

router = APIRouter(tags=["status"])

SIZE_SAMPLE, BINS = 5_000, 20


@router.get("/health", responses={503: {"description": "The store cannot be used"}})
def health(service: Served) -> dict[str, str]:
    """Needs no token, and so says nothing about the store."""
    try:
        service.library.settings()
    except StoreError:
        raise StoreError("The store cannot be used.") from None
    return {"status": "ok", "version": __version__}


@router.get("/status", response_model=shapes.Overview)
def status(service: Served) -> Any:
    held = service.library.status()
    tokens = [chunk.tokens for chunk in service.library.sample(SIZE_SAMPLE, seed=0)]
    return {
        "settings": held.settings and asdict(held.settings),
        "totals": held.totals(),
        "account": held.account.to_json(),
        "sources": Counter(record.source for record in held.documents),
        "types": Counter(record.file_type for record in held.documents if record.chunk_count),
        "sizes": _histogram(tokens, held.settings.max_tokens) if held.settings else [],
        "max_upload": service.max_upload,
    }


def _histogram(tokens: Sequence[int], budget: int) -> list[dict[str, int]]:
    top = max(budget, *tokens, 1)  # some may have been cut to an earlier budget
    step = -(-top // BINS)
    counts = Counter(max(0, count - 1) // step for count in tokens)
    return [{"low": low + 1, "high": low + step, "count": counts[low // step]} for low in range(0, top, step)]


class ServerMetrics:
    """For Prometheus. They name routes, and never a query, a file or a client."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        labels = ["method", "route", "status"]
        self.seconds = Histogram("chunkwright_request_seconds", "Time to answer", labels, registry=registry)
        self.documents = Gauge("chunkwright_documents", "In the store", ["status"], registry=registry)
        self.chunks = Gauge("chunkwright_chunks", "In the store", registry=registry)
        self.pending = Gauge("chunkwright_pending_chunks", "Without vectors", registry=registry)


class Timing:
    def __init__(self, app: ASGIApp, metrics: ServerMetrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = monotonic()

        async def timed(message: Message) -> None:
            # Only what a route answers, since a stranger's paths and methods would be labels without end.
            route = scope.get("route")
            if message["type"] == "http.response.start" and scope["method"] in getattr(route, "methods", ()):
                labels = scope["method"], getattr(route, "name", ""), message["status"]
                self._metrics.seconds.labels(*labels).observe(monotonic() - began)
            await send(message)

        await self._app(scope, receive, timed)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def get_metrics(service: Served, request: Request) -> Response:
    metrics: ServerMetrics = request.app.state.metrics
    held = service.library.documents()
    counts = Counter(each.status for each in held)
    for state in get_args(shapes.Status):
        metrics.documents.labels(state).set(counts[state])
    metrics.chunks.set(sum(each.chunk_count for each in held))
    metrics.pending.set(sum(each.chunk_count - each.vector_count for each in held))
    return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)
