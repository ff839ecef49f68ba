"""Runs a function over jobs, so that a job that fails costs only itself."""

import os
import weakref
from collections.abc import Callable, Generator, Sequence
from functools import partial
from threading import Lock, RLock
from typing import TYPE_CHECKING, Any, Self

from chunkwright.model.options import RunOptions
from chunkwright.model.sharing import Share
from chunkwright.workers.jobs import Failure, Job, Result, attempt

if TYPE_CHECKING:
    from chunkwright.workers.pool import Pool

# PDFium, and the buffers that we hand it, serve one thread of a process at a time.
_ONE_AT_A_TIME = RLock()


class Workers:
    """Processes that start on first use, and stay until closed. Runs from any thread share them."""

    def __init__(self, options: RunOptions, *, in_process: bool = False) -> None:
        """With `in_process`, a single worker is this process, which has no limits."""
        self.count = options.jobs or _cores()
        self._options = options
        self._in_process = in_process and self.count == 1
        self._pool: Pool | None = None
        self._starting = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """A later run starts new processes."""
        with self._starting:
            pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def rest(self) -> None:
        """Between runs: frees whatever a small job would not need."""
        if pool := self._pool:
            pool.rest()

    def run(
        self,
        function: Callable[[Job, Share], Result],
        jobs: Sequence[Job],
        *,
        ordered: bool = True,
        prepare: Callable[[Job], object] = id,
        on_pages: Callable[[Job, int, int], object] = lambda *_: None,
        meanwhile: Callable[[], bool] = lambda: False,
    ) -> Generator[tuple[int, Result | Failure], None, None]:
        """Each job's index and result. Closing the generator kills the work in hand.

        `jobs` is indexed once for each, on any thread, as it is begun. A worker calls `prepare` with the
        first job before it takes work. On the caller's thread, `on_pages` is told how many of a job's
        pages are done and how many there are, and `meanwhile` is called while no result is ready: at
        once again if it returns True, and otherwise within half a second.
        """
        if self._in_process:
            for index in range(len(jobs)):
                while meanwhile():
                    pass
                job = jobs[index]
                with _ONE_AT_A_TIME:
                    result = attempt(function, job, partial(_counting, partial(on_pages, job)))
                yield index, result
        elif jobs:
            yield from self._started().run(function, jobs, ordered, prepare, on_pages, meanwhile)

    def _started(self) -> "Pool":
        from chunkwright.workers.pool import Pool

        with self._starting:
            if self._pool is None:
                self._pool = Pool(self.count, self._options)
                weakref.finalize(self, self._pool.close)
            return self._pool


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _counting(
    tell: Callable[[int, int], object],
    function: Callable[[Any], Result],
    items: Sequence[Any],
    *,
    pages: bool = False,
) -> list[Result]:
    results = []
    for item in items:
        results.append(function(item))
        if pages:
            tell(len(results), len(items))
    return results
