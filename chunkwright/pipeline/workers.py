"""Runs a function over jobs, so that a job that fails costs only itself."""

import os
from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.sharing import Share

Job = TypeVar("Job")
Result = TypeVar("Result")


class Failure(NamedTuple):
    cause: str


class Limits(NamedTuple):
    """On a worker process."""

    seconds: float = 900  # for one step: a few pages, or a file that has none
    megabytes: int = 8000


DEFAULT_LIMITS = Limits()


def checked_limits(seconds: float | None, megabytes: int | None) -> Limits:
    if not all(limit is None or limit > 0 for limit in (seconds, megabytes)):
        raise UsageError("--timeout and --max-memory must be above 0.")
    return Limits(seconds or DEFAULT_LIMITS.seconds, megabytes or DEFAULT_LIMITS.megabytes)


def worker_count(jobs: int | None) -> int:
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise UsageError("--jobs must be at least 1.")
    return jobs


def run_jobs(
    function: Callable[[Job, Share], Result],
    jobs: Sequence[Job],
    workers: int,
    *,
    limits: Limits = DEFAULT_LIMITS,
    prepare: Callable[[], object] = tuple,
    on_pages: Callable[[Job, int, int], object] = lambda *_: None,
) -> Generator[Result | Failure, None, None]:
    """One result for each job, in order. A single worker is this process, unless it is given limits.

    A new worker calls `prepare` before it takes work. `on_pages` is told, on the caller's thread, how
    many of a job's pages are done and how many there are.
    """
    if workers == 1 and limits == DEFAULT_LIMITS:
        yield from (attempt(function, job, partial(_counting, partial(on_pages, job))) for job in jobs)
        return

    from chunkwright.pipeline.pool import run_in_pool

    yield from run_in_pool(function, jobs, workers, limits, prepare, on_pages)


def attempt(function: Callable[..., Result], *arguments: object) -> Result | Failure:
    try:
        return function(*arguments)
    except UsageError:
        raise
    except (ReadError, OSError) as error:
        return Failure(str(error))
    except Exception as error:  # a fault in a parser must not cost the other files
        return Failure(f"unexpected {type(error).__name__}: {error}")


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
