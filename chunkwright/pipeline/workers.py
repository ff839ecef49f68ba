"""Runs a function over jobs, so that a job that fails costs only itself."""

import os
import pickle
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from chunkwright.model.errors import ReadError, UsageError

Job = TypeVar("Job")
Result = TypeVar("Result")


class Failure(NamedTuple):
    cause: str


def worker_count(jobs: int | None) -> int:
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise UsageError("--jobs must be at least 1.")
    return jobs


def run_jobs(
    function: Callable[[Job], Result], jobs: Sequence[Job], workers: int
) -> Generator[Result | Failure, None, None]:
    """One result for each job, in order. A single worker is this process."""
    if workers == 1:
        yield from (attempt(function, job) for job in jobs)
        return

    from chunkwright.pipeline.pool import run_in_pool

    yield from run_in_pool(function, jobs, workers)


def attempt(function: Callable[[Job], Result], job: Job) -> Result | Failure:
    try:
        return function(job)
    except UsageError:
        raise
    except (ReadError, OSError) as error:
        return Failure(str(error))
    except Exception as error:  # a fault in a parser must not cost the other files
        return Failure(f"unexpected {type(error).__name__}: {error}")


def serve() -> None:
    """A worker process. It ends when its parent does, however that ends."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not land among the replies
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, job = pickle.load(sys.stdin.buffer)
            try:
                reply = attempt(function, job)
            except UsageError as error:
                reply = error
            pickle.dump(reply, replies)
            replies.flush()
