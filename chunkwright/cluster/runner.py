"""Syncs one file for each task. Each queue has threads and parsers of its own, so none can starve another."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass

from chunkwright.cluster.metrics import WorkerMetrics
from chunkwright.cluster.mounts import Mounts, TaskFile
from chunkwright.cluster.ordering import as_last_asked
from chunkwright.cluster.tasks import PagesRead, Task, may_recognise, store_name
from chunkwright.model.declaration import Request
from chunkwright.model.errors import ChunkwrightError, NoStoreError, StoreError
from chunkwright.model.paths import path_text
from chunkwright.model.report import Observer, Outcome, Stage
from chunkwright.store import ServerAuth, open_store
from chunkwright.sync.run import Sync
from chunkwright.workers.runner import Workers


@dataclass(frozen=True, slots=True)
class WorkerSetup:
    """What only the worker's owner decides."""

    locations: Sequence[str]
    auth: ServerAuth | None
    model: str | None
    password: str | None
    mounts: Mounts


class TaskObserver(Observer):
    def __init__(self, metrics: WorkerMetrics) -> None:
        self._metrics = metrics
        self.pages: PagesRead | None = None  # progress that has not been passed on yet
        self.abandoned = False

    def reading(self, path: str, pages_done: int, page_count: int) -> None:
        self.pages = PagesRead(pages_done, page_count)

    def embedded(self, chunk_count: int) -> None:
        if self.abandoned:
            raise ChunkwrightError("The worker is stopping.")

    def timed(self, path: str, stage: Stage, seconds: float) -> None:
        self._metrics.timed(path, stage, seconds)


class TaskRunner:
    def __init__(self, setup: WorkerSetup, parsers: Mapping[str, Workers]) -> None:
        self._setup, self._parsers = setup, parsers
        self._threads = {queue: ThreadPoolExecutor(workers.count) for queue, workers in parsers.items()}
        self.queues = list(parsers)

    def begin(self, task: Task, progress: TaskObserver) -> Future[list[Outcome]]:
        """A `ReadError` from it means that this machine cannot see the file."""
        return self._threads[task.queue].submit(self._work, task, progress)

    def fail(self, task: Task, cause: str) -> list[Outcome]:
        try:
            return self._synced(task, Observer(), lambda sync: [sync.fail(task.file, cause)])
        except ChunkwrightError:
            raise
        except Exception as error:  # a fault of ours must not leave the submitter waiting
            cause = f"{cause}; it is not on the failure list: {error!r}"
            return [Outcome.failure(path_text(task.file.path), cause, fatal=True)]

    def close(self) -> None:
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)
        for workers in self._parsers.values():
            workers.close()
        for threads in self._threads.values():
            threads.shutdown()

    def _work(self, task: Task, progress: TaskObserver) -> list[Outcome]:
        self._setup.mounts.require_visible(task.file.path)
        recognise = may_recognise(task.file.path, task.queue)
        return self._synced(task, progress, lambda sync: sync.run_part(recognise=recognise))

    def _synced(self, task: Task, observer: Observer, act: Callable[[Sync], list[Outcome]]) -> list[Outcome]:
        """The store is opened afresh, since its settings or the index behind its name may have changed."""
        setup, images = self._setup, task.request.given.get("images")
        request = task.request.changed(password=setup.password, images=images and setup.mounts.locate(images))
        if store_name(setup.locations, setup.auth) != task.store:
            raise StoreError("Its store's URL now leads to another server. Restart it to serve that one.")
        with (
            suppress(NoStoreError),
            closing(open_store(setup.locations, create=False, auth=setup.auth)) as store,
        ):
            if settings := store.settings():
                workers = self._parsers[task.queue]

                def sync(latest: Request, require_latest: Callable[[], None]) -> list[Outcome]:
                    file = TaskFile(task, setup.mounts, require_latest)
                    return act(Sync(store, file, settings, latest, setup.model, workers, observer))

                return as_last_asked(store, task.file.doc_id, request, sync)
        return [Outcome.failure(path_text(task.file.path), "its store has been deleted since it was queued")]
