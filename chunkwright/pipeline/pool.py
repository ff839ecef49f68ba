"""Worker processes: plain subprocesses, each handed one job at a time.

A multiprocessing pool cannot tell which job killed it, and either runs the caller's script again
or forks its threads.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue

from chunkwright.model.errors import UsageError
from chunkwright.pipeline.workers import Failure, Job, Result

# Results come in order, so a slow file lets only this many finished ones pile up for each worker.
LOOK_AHEAD = 8


def run_in_pool(
    function: Callable[[Job], Result], jobs: Sequence[Job], workers: int
) -> Iterator[Result | Failure]:
    crew = [_Worker() for _ in range(workers)]
    idle: LifoQueue[_Worker] = LifoQueue()
    for worker in crew:
        idle.put(worker)

    def dispatch(job: Job) -> Result | Failure:
        worker = idle.get()
        try:
            return worker.run(function, job)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(workers)
    pending: deque[Future[Result | Failure]] = deque()
    try:
        for job in jobs:
            pending.append(threads.submit(dispatch, job))
            if len(pending) >= workers * LOOK_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in crew:
            worker.dismiss()
        threads.shutdown()
        for worker in crew:
            worker.reap()


class _Worker:
    """Starts its process on first use, and again after a crash."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._dismissed = False

    def run(self, function: Callable[[Job], Result], job: Job) -> Result | Failure:
        process = self._process = self._process or _start_process()
        if self._dismissed:
            process.kill()
        assert process.stdin and process.stdout
        try:
            pickle.dump((function, job), process.stdin)
            process.stdin.flush()
            reply: Result | Failure | UsageError = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            code = process.wait()
            self.reap()
            how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            return Failure(f"the process reading it ended unexpectedly ({how})")
        if isinstance(reply, UsageError):
            raise reply
        return reply

    def dismiss(self) -> None:
        self._dismissed = True
        if process := self._process:
            process.kill()

    def reap(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process = None


def _start_process() -> subprocess.Popen[bytes]:
    # -P keeps the working directory, which may hold anyone's files, off the import path.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", "from chunkwright.pipeline.workers import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,  # Ctrl-C is for the parent, which then ends its workers
    )
