"""The queues of one store on RabbitMQ, and publishing that outlasts a restart of it."""

import logging
import math
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Lock
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from amqp.exceptions import AMQPError, MessageNacked
from celery import Celery
from kombu import Connection, Exchange, Producer, Queue
from kombu.exceptions import OperationalError

from chunkwright.cluster.tasks import QUEUES, Reply, Task, encode_reply
from chunkwright.model.errors import StoreError, UsageError

TASK_NAME = "chunkwright.ingest"
DEAD = "dead"
LINK_ERRORS = (OSError, AMQPError, MessageNacked, OperationalError)
PORTS = {"amqp": 5672, "amqps": 5671}
HEARTBEAT_SECONDS = 60
ANSWER_SECONDS = 30
RECONNECT_SECONDS = 1
DAY_MS = 24 * 3600 * 1000

# The broker's own count of deliveries cannot tell a poison file from a restart, so `handler` keeps one.
QUORUM = {"x-queue-type": "quorum", "x-delivery-limit": -1}
WORK = QUORUM | {
    # The default of 30 minutes is too short for a scan. Heartbeats find dead workers, and --timeout hangs.
    "x-consumer-timeout": 7 * DAY_MS,
    "x-dead-letter-exchange": "",
    "x-dead-letter-strategy": "at-least-once",
    "x-overflow": "reject-publish",  # which that strategy requires
}

# It would print a warning for each message that arrives while a link closes.
logging.getLogger("amqp").addHandler(logging.NullHandler())


class Broker:
    """`store` is the name that `store_name` gives. Once `stopping` is set, a lost link is not waited for."""

    def __init__(self, url: str, store: str, tell: Callable[[str], None]) -> None:
        self.address = broker_address(url)
        self.store = store
        self.stopping = Event()
        self.longest_outage = math.inf  # in seconds
        self._tell = tell
        dead = self._queue(DEAD, QUORUM)
        exchange, arguments = (
            Exchange(f"chunkwright.{store}"),
            WORK | {"x-dead-letter-routing-key": dead.name},
        )
        work = {name: self._queue(name, arguments, exchange) for name in QUEUES}
        self.queues = {DEAD: dead, **work}
        self.app = _celery(url, list(work.values()))
        self._publishing = Lock()
        self._link: Connection | None = None

    def check(self) -> None:
        try:
            with self.channel() as channel:
                self._declare(channel)
        except LINK_ERRORS as error:
            raise StoreError(f"The broker {self.address} cannot be used: {error}") from None

    @contextmanager
    def channel(self, heartbeat: int = 0) -> Iterator[Any]:
        link = self._connect(heartbeat)
        try:
            yield link.default_channel
        finally:
            _drop(link)

    def replies(self, run: str) -> Queue:
        """The broker deletes it a day after its submitter has gone."""
        return self._queue(f"replies.{run}", QUORUM | {"x-expires": DAY_MS})

    def count(self, channel: Any, queue: str) -> tuple[int, int]:
        """The messages that wait in a queue, and the workers that serve it."""
        _, waiting, workers = channel.queue_declare(self.queues[queue].name, passive=True)
        return waiting, workers

    def send(self, task: Task) -> None:
        self._publish(
            lambda producer: self.app.send_task(
                TASK_NAME,
                [task.encode()],
                queue=self.queues[task.queue].name,
                producer=producer,
                ignore_result=True,
                retry=False,
                declare=[],
                confirm_timeout=ANSWER_SECONDS,
            )
        )

    def reply(self, task: Task, reply: Reply) -> None:
        body, queue = encode_reply(task, reply), self.replies(task.run).name
        self._publish(lambda producer: producer.publish(body, queue, confirm_timeout=ANSWER_SECONDS))

    def give_up_if_lost(self, since: float) -> None:
        if monotonic() - since >= self.longest_outage:
            raise StoreError(
                f"The broker {self.address} has been away for {self.longest_outage:g} seconds. "
                "Run this again when it is back."
            ) from None

    def close(self) -> None:
        if link := self._link:
            self._link = None
            _drop(link)

    def _publish(self, publish: Callable[[Producer], object]) -> None:
        with self._publishing:
            failures, began = 0, monotonic()
            while True:
                try:
                    if self._link is None:
                        self._link = self._connect()
                        self._declare(self._link.default_channel)
                    publish(Producer(self._link.default_channel, auto_declare=False))
                    return
                except LINK_ERRORS as error:
                    self.close()
                    self.give_up_if_lost(began)
                    failures += 1
                    if failures == 2:  # the first may only have found an idle link to be dead
                        self._tell(f"Waiting for the broker {self.address}: {error}")
                    if failures > 1 and self.stopping.wait(RECONNECT_SECONDS):
                        raise

    def _connect(self, heartbeat: int = 0) -> Connection:
        link = self.app.connection_for_write(heartbeat=heartbeat)
        link.ensure_connection(max_retries=0, reraise_as_library_errors=False)
        return link

    def _declare(self, channel: Any) -> None:
        for queue in self.queues.values():
            queue(channel).declare()

    def _queue(self, name: str, arguments: dict[str, object], exchange: Exchange | None = None) -> Queue:
        name = f"chunkwright.{self.store}.{name}"
        return Queue(name, exchange, routing_key=name, queue_arguments=arguments)


def broker_address(url: str) -> str:
    """Without the credentials. No error quotes the URL either."""
    with suppress(ValueError):
        part = urlsplit(url)
        # A password with one of these unescaped would be taken for a host or a path, and then be printed.
        plain = "@" not in part.path and not set(url) & set("?#;")
        host = (part.hostname or "").encode("idna").decode()
        if part.scheme in PORTS and host and part.port != 0 and plain:
            return f"{host}:{part.port or PORTS[part.scheme]}"
    raise UsageError(
        "A broker's URL has the form amqp://USER:PASSWORD@HOST:PORT/VHOST, or amqps:// for TLS. "
        "The user and password must be percent-encoded."
    )


def _drop(link: Connection) -> None:
    with suppress(*LINK_ERRORS):
        link.release()


def _celery(url: str, queues: list[Queue]) -> Celery:
    part = urlsplit(url)
    # Left to itself, the client would accept any certificate.
    tls = {"cert_reqs": ssl.CERT_REQUIRED, "server_hostname": part.hostname}
    app = Celery("chunkwright", set_as_current=False, fixups=[])
    app.conf.update(
        broker_read_url=url,
        broker_write_url=url,
        broker_use_ssl=part.scheme == "amqps" and tls,
        broker_transport_options={"confirm_publish": True},
        broker_heartbeat=HEARTBEAT_SECONDS,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        accept_content=["json"],
        task_serializer="json",
        task_queues=queues,
        task_default_queue=queues[0].name,
        task_create_missing_queues=False,
        task_ignore_result=True,
        task_acks_late=True,
        task_acks_on_failure_or_timeout=False,
        worker_enable_remote_control=False,
        worker_enable_prefetch_count_reduction=False,
    )
    return app
