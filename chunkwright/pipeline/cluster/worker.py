"""A machine's share of the work that `ingest` puts on a broker."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing

from chunkwright.embedding.names import canonical_name
from chunkwright.model.errors import UsageError
from chunkwright.pipeline.cluster import require_extra
from chunkwright.pipeline.cluster.mounts import Mounts
from chunkwright.pipeline.cluster.routing import QUEUES, require_server, store_name
from chunkwright.pipeline.report import Observer
from chunkwright.pipeline.walk import PathLike
from chunkwright.pipeline.workers import Workers
from chunkwright.store import ServerAuth


def work(
    broker: str,
    store: PathLike | Sequence[PathLike],
    *,
    auth: ServerAuth | None = None,
    model: str | None = None,
    queues: Sequence[str] = QUEUES,
    mounts: Mapping[str, PathLike] | None = None,
    password: str | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    max_memory: int | None = None,
    metrics_host: str = "127.0.0.1",
    metrics_port: int | None = None,
    observer: Observer | None = None,
) -> None:
    """Serve these queues until SIGTERM or SIGINT. Call it on the main thread, which gets the signals.

    `jobs` is for each queue. The `observer` is called from many threads.
    """
    require_extra()
    from chunkwright.pipeline.cluster.broker import Broker, broker_address
    from chunkwright.pipeline.cluster.consuming import consume
    from chunkwright.pipeline.cluster.deliveries import Deliveries
    from chunkwright.pipeline.cluster.lanes import Lanes, Setup
    from chunkwright.pipeline.cluster.metrics import Metrics

    locations = [os.fspath(each) for each in ([store] if isinstance(store, str | os.PathLike) else store)]
    require_server(locations)
    broker_address(broker)
    if not queues or not set(queues) <= set(QUEUES):
        raise UsageError(f"--queues takes one or more of {', '.join(QUEUES)}.")
    setup = Setup(locations, auth, model and canonical_name(model), password, Mounts(mounts or {}))
    parsers = {queue: Workers(jobs, timeout, max_memory, isolated=True) for queue in queues}
    observer = observer or Observer()

    with closing(Broker(broker, store_name(locations, auth), observer.notice)) as link:
        link.check()
        metrics = Metrics(link)
        with metrics.served(metrics_host, metrics_port) as port, closing(Lanes(setup, parsers)) as lanes:
            observer.notice(f"Metrics are on {metrics_host}, port {port}.")
            deliveries = Deliveries(link, lanes, metrics, observer)
            consume(link, lanes.queues, parsers[queues[0]].count, deliveries, observer.notice)
