"""Prometheus metrics. They name routes, and never a query, a file or a client."""

from collections import Counter
from time import monotonic

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, Histogram, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chunkwright.app.web.service import Served

router = APIRouter(tags=["status"])


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        labels = ["method", "route", "status"]
        self.seconds = Histogram("chunkwright_request_seconds", "Time to answer", labels, registry=registry)
        self.documents = Gauge("chunkwright_documents", "In the store", ["status"], registry=registry)
        self.chunks = Gauge("chunkwright_chunks", "In the store", registry=registry)
        self.pending = Gauge("chunkwright_pending_chunks", "Without vectors", registry=registry)


class Timing:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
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
    metrics: Metrics = request.app.state.metrics
    held = service.library.documents()
    counts = Counter(each.status for each in held)
    for status in ("ok", "partial", "failed"):
        metrics.documents.labels(status).set(counts[status])
    metrics.chunks.set(sum(each.chunk_count for each in held))
    metrics.pending.set(sum(each.chunk_count - each.vector_count for each in held))
    return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)
