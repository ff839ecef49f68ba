"""Queues files for the workers, and gathers what became of them."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from time import monotonic, sleep
from typing import Any
from uuid import uuid4

from amqp.exceptions import NotFound

from chunkwright.model.errors import UsageError
from chunkwright.pipeline.cluster.broker import HEARTBEAT_SECONDS, LINK_ERRORS, RECONNECT_SECONDS, Broker
from chunkwright.pipeline.cluster.messages import Delayed, Finished, Moved, Pages, Task, decode_reply
from chunkwright.pipeline.cluster.routing import queue_for
from chunkwright.pipeline.identity import SourceFile
from chunkwright.pipeline.report import Observer, Outcome
from chunkwright.pipeline.sync import Aliases
from chunkwright.pipeline.sync.request import Request
from chunkwright.pipeline.walk import path_text

GLANCE_SECONDS = 2
REPLIES_IN_HAND = 200


def submit(
    broker: Broker, request: Request, observer: Observer, files: Sequence[SourceFile], aliases: Aliases
) -> Iterator[Outcome]:
    """Each file's outcome. If the caller stops early, the tasks stay queued."""
    run = uuid4().hex[:16]
    tasks = [
        Task(
            broker.store, run, queue_for(file.path, request.ocr), file, aliases.get(file.doc_id, []), request
        )
        for file in files
    ]
    with closing(broker):
        yield from _Run(broker, run, tasks, observer).outcomes()


class _Run:
    def __init__(self, broker: Broker, run: str, tasks: Sequence[Task], observer: Observer) -> None:
        self._broker, self._observer = broker, observer
        self._replies = broker.replies(run)
        self._waiting = {task.file.doc_id: task for task in tasks}
        self._sent = False
        self._unserved: set[str] = set()
        self._delays: set[str] = set()

    def outcomes(self) -> Iterator[Outcome]:
        try:
            yield from self._through_outages()
        except KeyboardInterrupt:
            self._observer.notice("The files that are queued stay so, and the workers go on with them.")
            raise

    def _through_outages(self) -> Iterator[Outcome]:
        lost = False
        while self._waiting:
            try:
                self._send_unless_sent()
                with self._broker.channel(HEARTBEAT_SECONDS) as channel:
                    lost = False
                    yield from self._listen(channel)
                    self._replies(channel).delete()
            except LINK_ERRORS as error:
                if self._waiting and not lost:
                    self._observer.notice(f"Waiting for the broker {self._broker.address}: {error}")
                lost = True
                sleep(RECONNECT_SECONDS)

    def _send_unless_sent(self) -> None:
        """A broker that has lost the queue for replies has lost the tasks too."""
        with self._broker.channel() as channel:
            if self._sent:
                with suppress(NotFound):
                    self._replies(channel).queue_declare(passive=True)
                    return
            self._sent = False
            self._replies(channel).declare()
        for task in self._waiting.values():
            self._broker.send(task)
        self._sent = True

    def _listen(self, channel: Any) -> Iterator[Outcome]:
        arrived: deque[Any] = deque()
        channel.basic_qos(0, REPLIES_IN_HAND, False)
        channel.basic_consume(self._replies.name, callback=arrived.append)
        next_glance = monotonic() + GLANCE_SECONDS
        while self._waiting:
            if arrived:
                message = arrived.popleft()
                yield from self._take(message.body)
                channel.basic_ack(message.delivery_tag)
            else:
                with suppress(TimeoutError):
                    channel.connection.drain_events(timeout=GLANCE_SECONDS)
            if monotonic() > next_glance:
                channel.connection.heartbeat_tick()
                self._look_for_workers(channel)
                next_glance = monotonic() + GLANCE_SECONDS

    def _take(self, body: str) -> Iterator[Outcome]:
        try:
            doc_id, reply = decode_reply(body)
        except (ValueError, TypeError, KeyError) as error:
            raise UsageError("A worker's reply cannot be read. Run one version on all machines.") from error
        if not (task := self._waiting.get(doc_id)):  # a task can run twice
            return
        match reply:
            case Pages(done, count):
                self._observer.reading(path_text(task.file.path), done, count)
            case Moved(queue):
                self._waiting[doc_id] = replace(task, queue=queue)
            case Delayed(cause) if cause not in self._delays:
                self._delays.add(cause)
                self._observer.notice(cause)
            case Finished(outcomes):
                del self._waiting[doc_id]
                yield from outcomes

    def _look_for_workers(self, channel: Any) -> None:
        awaited = {task.queue for task in self._waiting.values()}
        unserved = {name for name in awaited if not self._broker.count(channel, name)[1]}
        for name in sorted(unserved - self._unserved):
            self._observer.notice(
                f"No worker serves the queue {name} ({self._broker.queues[name].name}), so its files wait. "
                "Start `chunkwright worker` with this broker and store."
            )
        self._unserved = unserved
