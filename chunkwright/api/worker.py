"""A machine's share of the work that `ingest` puts on a broker."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

from chunkwright.api.keywords import takes
from chunkwright.api.store_handle import locations_of
from chunkwright.cluster import require_extra
from chunkwright.cluster.mounts import Mounts
from chunkwright.cluster.tasks import QUEUES, require_server, store_name
from chunkwright.embedding.names import canonical_name
from chunkwright.model.declaration import Request
from chunkwright.model.errors import UsageError
from chunkwright.model.options import WORK, RunOptions
from chunkwright.model.paths import PathLike
from chunkwright.model.report import Observer
from chunkwright.store import ServerAuth
from chunkwright.workers.runner import Workers


@takes(WORK)
def work(
    broker: str,
    store: PathLike | Sequence[PathLike],
    *,
    auth: ServerAuth | None = None,
    model: str | None = None,
    queues: Sequence[str] = QUEUES,
    mounts: Mapping[str, PathLike] | None = None,
    metrics_host: str = "127.0.0.1",
    metrics_port: int | None = None,
    observer: Observer | None = None,
    **options: Any,
) -> None:
    """Serve these queues until SIGTERM or SIGINT. Call it on the main thread, which gets the signals.

    `jobs` is for each queue. The `observer` is called from many threads.
    """
    require_extra()
    from chunkwright.cluster.broker import Broker, broker_address
    from chunkwright.cluster.consumer import consume
    from chunkwright.cluster.handler import MessageHandler
    from chunkwright.cluster.metrics import WorkerMetrics
    from chunkwright.cluster.runner import TaskRunner, WorkerSetup

    request, locations = Request(WORK, options), locations_of(store)
    require_server(locations)
    broker_address(broker)
    if not queues or not set(queues) <= set(QUEUES):
        raise UsageError(f"--queues takes one or more of {', '.join(QUEUES)}.")
    setup = WorkerSetup(
        locations, auth, model and canonical_name(model), request.given.get("password"), Mounts(mounts or {})
    )
    parsers = {queue: Workers(request.of(RunOptions)) for queue in queues}
    observer = observer or Observer()

    with closing(Broker(broker, store_name(locations, auth), observer.notice)) as link:
        link.check()
        metrics = WorkerMetrics(link)
        with (
            metrics.served(metrics_host, metrics_port) as port,
            closing(TaskRunner(setup, parsers)) as runner,
        ):
            observer.notice(f"Metrics are on {metrics_host}, port {port}.")
            handler = MessageHandler(link, runner, metrics, observer)
            consume(link, runner.queues, parsers[queues[0]].count, handler, observer.notice)
