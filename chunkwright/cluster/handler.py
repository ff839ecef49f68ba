"""What becomes of each message that reaches a worker.

A message is acknowledged only after its outcome, or a copy of it, is with the broker. So a task can run
twice, but cannot be lost.
"""

from concurrent.futures import wait
from dataclasses import replace
from socket import gethostname
from threading import Lock
from time import monotonic

from celery.exceptions import Reject

from chunkwright.cluster.broker import Broker
from chunkwright.cluster.metrics import WorkerMetrics
from chunkwright.cluster.runner import TaskObserver, TaskRunner
from chunkwright.cluster.tasks import Delayed, Moved, Task, TaskFinished
from chunkwright.model.errors import ChunkwrightError, ReadError, UsageError
from chunkwright.model.paths import path_text
from chunkwright.model.report import Observer, Outcome
from chunkwright.store.server.connection import Refused

MOST_CRASHES = 3  # then the file is poison
PAUSE_SECONDS = 2
POLL_SECONDS = 0.5
GRACE_SECONDS = 60  # after a reconnection, for which a redelivery is put down to the broker, and is no crash


class MessageHandler:
    def __init__(
        self, broker: Broker, runner: TaskRunner, metrics: WorkerMetrics, observer: Observer
    ) -> None:
        self._broker, self._runner, self._metrics, self._observer = broker, runner, metrics, observer
        self._host = gethostname()
        self._grace_until = 0.0
        # A file that kills a worker takes its neighbours down too. One at a time, they are told apart.
        self._suspect = Lock()

    def reconnected(self) -> None:
        self._grace_until = monotonic() + GRACE_SECONDS

    def take(self, text: str, *, redelivered: bool) -> None:
        """Returning acknowledges the message, and `Reject` makes it a dead letter."""
        try:
            task = Task.decode(text)
        except (ValueError, TypeError, KeyError, AttributeError, UsageError):
            raise Reject("it is not a task of this version of Chunkwright") from None
        if task.store != self._broker.store or task.queue not in self._runner.queues:
            raise Reject("it is meant for another store or queue")
        if redelivered:
            blamed = not task.postponed and monotonic() > self._grace_until
            self._put_back(
                replace(task, crashes=task.crashes + blamed), "strike" if blamed else "redelivered"
            )
        elif task.postponed:
            self._broker.stopping.wait(PAUSE_SECONDS)
            self._broker.send(replace(task, postponed=False))
        elif not 0 < task.crashes < MOST_CRASHES:
            self._attempt(task)
        elif self._suspect.acquire(blocking=False):
            try:
                self._attempt(task)
            finally:
                self._suspect.release()
        else:
            self._broker.send(replace(task, postponed=True))

    def _attempt(self, task: Task) -> None:
        try:
            outcomes = self._outcomes(task)
        except ReadError as unseen:  # the file may be sound, so the store keeps what it has
            cause = f"the worker on {self._host} cannot see {unseen}"
            self._finish(task, [Outcome.failure(path_text(task.file.path), cause)], seen=False)
        except ChunkwrightError as error:  # the store, the model or this worker's flags, and never the file
            delay = f"The worker on {self._host} will try again: {error}"
            self._observer.notice(delay)
            self._broker.reply(task, Delayed(delay))
            self._broker.stopping.wait(PAUSE_SECONDS)
            self._put_back(task, "unavailable")
        else:
            if not outcomes:
                self._put_back(task, "stopping")
            elif any(outcome.action == "deferred" for outcome in outcomes):
                done = [outcome for outcome in outcomes if outcome.action in ("added", "updated", "removed")]
                self._broker.reply(task, Moved("ocr", done))
                self._broker.send(replace(task, queue="ocr"))
            else:
                self._finish(task, outcomes, seen=True)

    def _outcomes(self, task: Task) -> list[Outcome]:
        """None at all if the worker is told to stop first."""
        if task.crashes >= MOST_CRASHES:
            return self._runner.fail(task, f"poison: {task.crashes} workers died while they had it in hand")
        progress = TaskObserver(self._metrics)
        running = self._runner.begin(task, progress)
        try:
            while not wait([running], POLL_SECONDS).done:
                if self._broker.stopping.is_set():
                    return []
                if pages := progress.pages:
                    progress.pages = None
                    self._broker.reply(task, pages)
        finally:
            progress.abandoned = True
        if (error := running.exception()) and not isinstance(error, ChunkwrightError):
            return self._runner.fail(task, f"unexpected {type(error).__name__}: {error}")
        if isinstance(error, Refused) and error.is_about_content:
            return self._runner.fail(task, f"poison: {error}")
        return running.result()

    def _finish(self, task: Task, outcomes: list[Outcome], *, seen: bool) -> None:
        self._metrics.finished(outcomes[-1], seen=seen)
        for outcome in outcomes:
            self._observer.finished(outcome)
        self._broker.reply(task, TaskFinished(outcomes))
        if outcomes[-1].fatal and outcomes[-1].path == path_text(task.file.path):
            raise Reject("its file is poison")

    def _put_back(self, task: Task, reason: str) -> None:
        self._metrics.retried(reason)
        self._broker.send(task)
