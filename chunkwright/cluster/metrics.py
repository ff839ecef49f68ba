"""A worker's Prometheus metrics."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Histogram, start_http_server
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from chunkwright.cluster.broker import LINK_ERRORS, Broker
from chunkwright.cluster.tasks import format_of
from chunkwright.model.errors import UsageError
from chunkwright.model.report import Outcome

DEFAULT_PORTS = range(9464, 9528)
BUCKETS = (0.01, 0.05, 0.25, 1, 5, 15, 60, 300, 1800)


class WorkerMetrics:
    def __init__(self, broker: Broker) -> None:
        self._registry = registry = CollectorRegistry()
        registry.register(_Backlog(broker))
        self._seconds = Histogram(
            "chunkwright_stage_seconds",
            "Time that a file spent in a stage.",
            ["format", "stage"],
            buckets=BUCKETS,
            registry=registry,
        )
        self._files = Counter("chunkwright_files", "Files finished.", ["format", "status"], registry=registry)
        self._failures = Counter(
            "chunkwright_failures", "Files that failed.", ["format", "reason"], registry=registry
        )
        self._retries = Counter("chunkwright_retries", "Tasks put back.", ["reason"], registry=registry)

    def timed(self, path: str, stage: str, seconds: float) -> None:
        self._seconds.labels(format_of(path), stage).observe(seconds)

    def finished(self, outcome: Outcome, *, seen: bool) -> None:
        kind = format_of(outcome.path)
        self._files.labels(kind, outcome.status).inc()
        if outcome.status == "failed":
            reason = "poison" if outcome.fatal else "unreadable" if seen else "unseen"
            self._failures.labels(kind, reason).inc()

    def retried(self, reason: str) -> None:
        self._retries.labels(reason).inc()

    @contextmanager
    def served(self, host: str, port: int | None) -> Iterator[int]:
        """Without a port it takes the first that is free, so that workers can share a machine."""
        for candidate in DEFAULT_PORTS if port is None else [port]:
            try:
                server, _ = start_http_server(candidate, host, self._registry)
                break
            except (OSError, OverflowError, UnicodeError) as error:
                cause = error
        else:
            raise UsageError(f"Cannot serve metrics on {host}:{candidate}: {cause}")
        try:
            yield server.server_port
        finally:
            server.shutdown()
            server.server_close()


class _Backlog(Collector):
    """Asks the broker at each scrape about every queue, since one that nobody serves matters most."""

    def __init__(self, broker: Broker) -> None:
        self._broker = broker

    def collect(self) -> Iterator[Metric]:
        broker, labels = self._broker, ["store", "queue"]
        try:
            with broker.channel() as channel:
                counts = {name: broker.count(channel, name) for name in broker.queues}
        except LINK_ERRORS:
            counts = {}
        backlog = GaugeMetricFamily("chunkwright_backlog", "Tasks that wait in a queue.", labels=labels)
        workers = GaugeMetricFamily("chunkwright_queue_workers", "Workers that serve it.", labels=labels)
        for name, (waiting, serving) in counts.items():
            backlog.add_metric([broker.store, name], waiting)
            workers.add_metric([broker.store, name], serving)
        yield backlog
        yield workers
        yield GaugeMetricFamily("chunkwright_broker_up", "Whether the broker answered.", bool(counts))
