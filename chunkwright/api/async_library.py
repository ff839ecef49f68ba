"""A `Library` for asyncio. Each call is the library's own, run on a thread."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from copy import copy
from functools import partial, update_wrapper, wraps
from threading import Event
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from chunkwright.api.library import Library
from chunkwright.api.library_reader import LibraryReader
from chunkwright.model.cancelling import run_until
from chunkwright.model.report import Report
from chunkwright.model.where_syntax import WhereGiven

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

THREADS = 16  # for reads, and as many for writes, so that no search waits behind ingests


class _Threads:
    def __init__(self) -> None:
        self._pools = {writes: ThreadPoolExecutor(THREADS, "chunkwright") for writes in (False, True)}
        self._running: set[Future[Any]] = set()
        self._cancelled_writes: set[Future[Any]] = set()

    async def run(self, call: Callable[[], Result], *, writes: bool) -> Result:
        cancelled, earlier = Event(), self._cancelled_writes.copy() if writes else set()

        def work() -> Result:
            wait(earlier)  # or a cancelled add could land after the remove that was meant to undo it
            return run_until(cancelled, call)

        future = self._pools[writes].submit(copy_context().run, work)
        _keep_until_done(future, self._running)
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError:
            cancelled.set()
            if writes:
                _keep_until_done(future, self._cancelled_writes)
            raise

    async def after_all(self, call: Callable[[], None]) -> None:
        await asyncio.to_thread(wait, self._running.copy())
        await asyncio.to_thread(call)


def _keep_until_done(future: Future[Any], futures: set[Future[Any]]) -> None:
    futures.add(future)
    future.add_done_callback(futures.discard)


def _awaitable(
    method: Callable[Concatenate[Library, Arguments], Result],
) -> Callable[Concatenate["AsyncLibrary", Arguments], Coroutine[Any, Any, Result]]:
    name = method.__name__

    @wraps(method)
    async def call(self: "AsyncLibrary", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        # By its name, since a view has some of its own.
        own: Callable[[], Result] = partial(getattr(self.library, name), *args, **kwargs)
        return await self._threads.run(own, writes=not hasattr(LibraryReader, name))

    return call


def _iterable(
    method: Callable[Concatenate[Library, Arguments], Iterator[Report]],
) -> Callable[Concatenate["AsyncLibrary", Arguments], AsyncIterator[Report]]:
    @wraps(method)
    async def each(
        self: "AsyncLibrary", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> AsyncIterator[Report]:
        reports = await _awaitable(method)(self, *args, **kwargs)
        while (report := await self._threads.run(partial(next, reports, None), writes=True)) is not None:
            yield report

    return each


class AsyncLibrary:
    """A `Library` whose calls are awaited, and whose watches are read by `async for`.

    A cancelled call returns at once. Its work stops at the next safe point, and later writes wait for that.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.library = Library(*args, **kwargs)  # for what takes a `Library`, such as `evaluate`
        self._threads, self._is_view = _Threads(), False

    update_wrapper(__init__, Library.__init__, assigned=())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Waits for the calls that are under way."""
        if not self._is_view:
            await self._threads.after_all(self.library.close)

    def scoped(self, where: WhereGiven) -> Self:
        """As `Library.scoped`. It is not awaited, since it opens nothing."""
        view = copy(self)
        view.library, view._is_view = self.library.scoped(where), True
        return view

    search = _awaitable(Library.search)
    locate = _awaitable(Library.locate)
    check_quote = _awaitable(Library.check_quote)
    widen = _awaitable(Library.widen)
    pack = _awaitable(Library.pack)
    status = _awaitable(Library.status)
    settings = _awaitable(Library.settings)
    documents = _awaitable(Library.documents)
    document = _awaitable(Library.document)
    read = _awaitable(Library.read)
    chunks = _awaitable(Library.chunks)
    chunk = _awaitable(Library.chunk)
    sample = _awaitable(Library.sample)
    pages = _awaitable(Library.pages)
    page_picture = _awaitable(Library.page_picture)
    export_to = _awaitable(Library.export_to)
    data_folder = _awaitable(Library.data_folder)
    add = _awaitable(Library.add)
    ingest = _awaitable(Library.ingest)
    crawl = _awaitable(Library.crawl)
    recut = _awaitable(Library.recut)
    remove = _awaitable(Library.remove)
    update_meta = _awaitable(Library.update_meta)
    tune = _awaitable(Library.tune)
    reset_tuning = _awaitable(Library.reset_tuning)
    import_from = _awaitable(Library.import_from)
    reindex = _awaitable(Library.reindex)
    discard = _awaitable(Library.discard)
    watch = _iterable(Library.watch)
    watch_sites = _iterable(Library.watch_sites)
