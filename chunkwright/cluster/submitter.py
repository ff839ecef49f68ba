"""Queues files for the workers, and gathers what became of them."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from time import monotonic
from typing import Any, NoReturn
from uuid import uuid4

from amqp.exceptions import NotFound

from chunkwright.cluster.broker import HEARTBEAT_SECONDS, LINK_ERRORS, RECONNECT_SECONDS, Broker
from chunkwright.cluster.tasks import Delayed, Moved, PagesRead, Task, TaskFinished, decode_reply, queue_for
from chunkwright.model.cancelling import checkpoint, pause
from chunkwright.model.declaration import Request
from chunkwright.model.errors import ChunkwrightError, UsageError
from chunkwright.model.paths import path_text
from chunkwright.model.report import Observer, Outcome
from chunkwright.sources.protocol import Aliases, Item

POLL_SECONDS = 2
REPLIES_IN_HAND = 200
GIVE_UP_SECONDS = 120  # outlasts the restart of a worker or of the store
GIVE_UP_TRIES = 3  # two short outages may lie hours apart
OUTAGE_SECONDS = 1800  # of the broker


def submit(
    broker: Broker, request: Request, observer: Observer, files: Sequence[Item], aliases: Aliases
) -> Iterator[Outcome]:
    """Each file's outcome. If the caller stops early, the tasks stay queued."""
    run = uuid4().hex[:16]
    tasks = [
        Task(
            broker.store,
            run,
            queue_for(file.path, request.given.get("ocr")),
            file,
            aliases.get(file.doc_id, []),
            request,
        )
        for file in files
    ]
    broker.longest_outage = OUTAGE_SECONDS
    with closing(broker):
        yield from _Submission(broker, run, tasks, observer).outcomes()


class _Submission:
    def __init__(self, broker: Broker, run: str, tasks: Sequence[Task], observer: Observer) -> None:
        self._broker, self._observer = broker, observer
        self._replies = broker.replies(run)
        self._waiting = {task.file.doc_id: task for task in tasks}
        self._sent = False
        self._unserved: dict[str, float] = {}  # queues, and since when
        self._put_back: dict[str, list[float]] = defaultdict(list)  # documents, and when
        self._delays: set[str] = set()

    def outcomes(self) -> Iterator[Outcome]:
        try:
            yield from self._through_outages()
        except KeyboardInterrupt:
            self._observer.notice("The files that are queued stay so, and the workers go on with them.")
            raise

    def _through_outages(self) -> Iterator[Outcome]:
        lost_at = None
        while self._waiting:
            try:
                self._send_unless_sent()
                with self._broker.channel(HEARTBEAT_SECONDS) as channel:
                    lost_at = None
                    yield from self._listen(channel)
                    self._replies(channel).delete()
            except LINK_ERRORS as error:
                if self._waiting and not lost_at:
                    self._observer.notice(f"Waiting for the broker {self._broker.address}: {error}")
                lost_at = lost_at or monotonic()
                self._broker.give_up_if_lost(lost_at)
                self._unserved.clear()  # the workers need time to reconnect too
                pause(RECONNECT_SECONDS)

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
        next_poll = monotonic() + POLL_SECONDS
        while self._waiting:
            checkpoint()
            if arrived:
                message = arrived.popleft()
                yield from self._take(message.body)
                channel.basic_ack(message.delivery_tag)
            else:
                with suppress(TimeoutError):
                    channel.connection.drain_events(timeout=POLL_SECONDS)
            if monotonic() > next_poll:
                channel.connection.heartbeat_tick()
                self._look_for_workers(channel)
                next_poll = monotonic() + POLL_SECONDS

    def _take(self, body: str) -> Iterator[Outcome]:
        try:
            doc_id, reply = decode_reply(body)
        except (ValueError, TypeError, KeyError) as error:
            raise UsageError("A worker's reply cannot be read. Run one version on all machines.") from error
        if not (task := self._waiting.get(doc_id)):  # a task can run twice
            return
        match reply:
            case PagesRead(done, count):
                self._observer.reading(path_text(task.file.path), done, count)
            case Moved(queue, outcomes):
                self._waiting[doc_id] = replace(task, queue=queue)
                yield from outcomes
            case Delayed(cause):
                if cause not in self._delays:
                    self._delays.add(cause)
                    self._observer.notice(cause)
                self._put_back[doc_id].append(monotonic())
                if all(self._is_refused(each) or self._is_abandoned(each) for each in self._waiting.values()):
                    self._give_up(f"The workers have tried in vain for {GIVE_UP_SECONDS} seconds. {cause}")
            case TaskFinished(outcomes):
                del self._waiting[doc_id]
                yield from outcomes

    def _look_for_workers(self, channel: Any) -> None:
        awaited = {task.queue for task in self._waiting.values()}
        unserved = {name for name in awaited if not self._broker.count(channel, name)[1]}
        for name in sorted(unserved - self._unserved.keys()):
            self._observer.notice(
                f"No worker serves the queue {name} ({self._broker.queues[name].name}), so its files wait. "
                f"Start `chunkwright worker` with this broker and store within {GIVE_UP_SECONDS} seconds."
            )
        self._unserved = {name: self._unserved.get(name, monotonic()) for name in unserved}
        if unserved and all(map(self._is_abandoned, self._waiting.values())):
            self._give_up(
                f"No worker has served {' or '.join(sorted(unserved))} for {GIVE_UP_SECONDS} seconds"
            )

    def _is_abandoned(self, task: Task) -> bool:
        return task.queue in self._unserved and monotonic() - self._unserved[task.queue] >= GIVE_UP_SECONDS

    def _is_refused(self, task: Task) -> bool:
        times = self._put_back.get(task.file.doc_id, [])
        return len(times) >= GIVE_UP_TRIES and times[-1] - times[0] >= GIVE_UP_SECONDS

    def _give_up(self, cause: str) -> NoReturn:
        """An error, and no outcomes, so that the run stops before it removes what these files replace."""
        first = path_text(next(iter(self._waiting.values())).file.path)
        raise ChunkwrightError(
            f"{cause.rstrip('.')}. Files not finished: {len(self._waiting)}, such as {first}. "
            "They stay queued. Run this again to finish the sync."
        )
