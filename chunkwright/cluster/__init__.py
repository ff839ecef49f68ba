"""The same sync on many machines, with Celery and RabbitMQ.

`submitter` queues a task for each file that needs work, and gathers the outcomes. `consumer` runs Celery,
`handler` decides what becomes of each message, and `runner` does the work.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from importlib.util import find_spec

from chunkwright.cluster.tasks import require_server, store_name
from chunkwright.model.declaration import Request
from chunkwright.model.errors import UsageError
from chunkwright.model.report import Observer, Outcome
from chunkwright.sources.protocol import Aliases, Item
from chunkwright.store import ServerAuth, open_store
from chunkwright.sync.run import Dispatch


def through_broker(
    url: str, locations: Sequence[str], auth: ServerAuth | None, request: Request, observer: Observer
) -> Dispatch:
    """Raises now if the broker cannot be used, before a store is created or changed."""
    require_extra()
    from chunkwright.cluster.broker import Broker, broker_address
    from chunkwright.cluster.ordering import note_request
    from chunkwright.cluster.submitter import submit

    broker_address(url)
    require_server(locations)
    if not all(isinstance(request.given.get(name, ""), str) for name in ("strategy", "transform")):
        raise UsageError("Your own strategy or transform runs in this process, so it cannot go to a broker.")
    if request.given.get("password"):
        raise UsageError(
            "A password would lie in the broker's queues. Give --password to the workers instead."
        )
    broker = Broker(url, store_name(locations, auth), observer.notice)
    broker.check()

    def dispatch(files: Sequence[Item], aliases: Aliases) -> Iterator[Outcome]:
        with closing(open_store(locations, create=False, auth=auth)) as store:
            note_request(store, [file.doc_id for file in files], request)
        return submit(broker, request, observer, files, aliases)

    return dispatch


def require_extra() -> None:
    if not all(map(find_spec, ("celery", "prometheus_client"))):
        raise UsageError("Working through a broker needs an extra: pip install 'chunkwright[celery]'")
