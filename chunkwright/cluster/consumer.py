"""Celery's worker, set up to hand each message to `MessageHandler`."""

import logging
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from celery.exceptions import Reject
from celery.worker import state
from celery.worker.consumer import Consumer

from chunkwright.cluster.broker import LINK_ERRORS, TASK_NAME, Broker
from chunkwright.cluster.handler import POLL_SECONDS, MessageHandler
from chunkwright.model.errors import StoreError

# These only wait for the `TaskRunner`, and start on need. The broker's prefetch count bounds the work.
MOST_THREADS = 10_000


def consume(
    broker: Broker, queues: Sequence[str], slots: int, handler: MessageHandler, tell: Callable[[str], None]
) -> None:
    """Takes up to `slots` messages from each queue at once, until SIGTERM or SIGINT."""

    def ingest(celery_task: Any, text: str) -> None:
        try:
            handler.take(text, redelivered=bool(celery_task.request.delivery_info["redelivered"]))
        except LINK_ERRORS:  # stopping while the broker is away
            raise Reject("the broker cannot be reached", requeue=True) from None

    class Session(Consumer):  # type: ignore[misc]
        class Blueprint(Consumer.Blueprint):  # type: ignore[misc]
            # The stock list adds remote control, and 28 queues for delayed tasks.
            default_steps = ("celery.worker.consumer.tasks:Tasks", "celery.worker.consumer.consumer:Evloop")

        def __init__(self, *arguments: Any, **options: Any) -> None:
            # On quorum queues the count holds for each queue apart.
            super().__init__(*arguments, **options | {"initial_prefetch_count": slots})
            # An idle loop sleeps through a signal for ten seconds, which is all that Docker allows.
            self.timer.call_repeatedly(POLL_SECONDS, lambda: None)

        def connect(self) -> Any:
            connection = super().connect()
            if self.restart_count:  # by `on_ready`, messages may have arrived already
                handler.reconnected()
            return connection

        def on_ready(self) -> None:
            super().on_ready()
            tell(f"Serving {', '.join(queues)} of {broker.store} from {broker.address}.")

        def stop(self) -> None:
            super().stop()  # first, or the tasks that are handed back would come straight here again
            broker.stopping.set()

    broker.app.set_default()  # the pool's threads look for their task there
    broker.app.task(ingest, name=TASK_NAME, bind=True, shared=False)
    with _stopping_on_signals(), _logging_to(tell):
        controller = broker.app.WorkController(
            pool_cls="threads",
            concurrency=MOST_THREADS,
            queues=[broker.queues[name].name for name in queues],
            consumer_cls=Session,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
        )
        controller.start()
    if controller.exitcode:
        raise StoreError(f"The worker has stopped, since it cannot use the broker {broker.address}.")


@contextmanager
def _stopping_on_signals() -> Iterator[None]:
    def stop(number: int, _: object) -> None:
        state.should_stop = 0
        signal.signal(number, signal.SIG_DFL)  # a second one ends it at once

    with ExitStack() as stack:
        stack.callback(setattr, state, "should_stop", None)
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, stop))
        yield


@contextmanager
def _logging_to(tell: Callable[[str], None]) -> Iterator[None]:
    """Celery's warnings, a line each and without tracebacks."""

    class Lines(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            tell(" ".join(record.getMessage().split()))

    lines = Lines(logging.WARNING)
    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("celery", "kombu")):
            logger.addHandler(lines)
            stack.callback(logger.removeHandler, lines)
        yield
