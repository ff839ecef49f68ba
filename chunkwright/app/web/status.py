"""The routes that say how the store and the server are."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from json import dumps
from time import monotonic
from typing import Any, get_args

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, Histogram, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chunkwright import DocumentRecord, StoreError, __version__
from chunkwright.app.web import shapes
from chunkwright.app.web.dependencies import Served
from chunkwright.model.account import Account
from chunkwright.model.fields import items_of
from chunkwright.model.record import brief_totals

router = APIRouter(tags=["status"])

SIZE_SAMPLE, BINS = 5_000, 20
VALUES_OFFERED = 50  # of each field


@router.get("/health", responses={503: {"description": "The store cannot be used"}})
def health(service: Served) -> dict[str, str]:
    """Needs no token, and so says nothing about the store."""
    try:
        service.library.settings()
    except StoreError:
        raise StoreError("The store cannot be used.") from None
    return {"status": "ok", "version": __version__}


@router.get("/status", response_model=shapes.Overview)
def status(service: Served, brief: bool = False) -> Any:
    """`brief` is far quicker on a large store, and leaves out `types`, `fields` and the totals of pages."""
    library = service.library
    whole = None if brief else library.status()
    records = whole.documents if whole else []
    held, settings = records if whole else library.documents(), library.settings()
    tokens = [chunk.tokens for chunk in library.sample(SIZE_SAMPLE, seed=0)]
    return {
        "settings": settings and asdict(settings),
        "totals": whole.totals() if whole else brief_totals(held),
        "account": sum((each.account for each in held), Account()).to_json(),
        "sources": Counter(each.source for each in held),
        "types": Counter(record.file_type for record in records if record.chunk_count),
        "fields": _common_values(records),
        "sizes": _histogram(tokens, settings.max_tokens) if settings else [],
        "max_upload": service.max_upload,
    }


def _common_values(records: Sequence[DocumentRecord]) -> dict[str, list[str]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        for name, value in record.fields.items():
            counts[name].update(item if isinstance(item, str) else dumps(item) for item in items_of(value))
    return {name: [item for item, _ in counts[name].most_common(VALUES_OFFERED)] for name in sorted(counts)}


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
