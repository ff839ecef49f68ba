"""Keeps workers from one call to the next, so that a small file need not wait for a process to start."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

from chunkwright.model.options import RunOptions
from chunkwright.workers.runner import Workers


class Reserve:
    """Each caller has workers to itself, so none waits behind another's long file. One set is kept."""

    def __init__(self) -> None:
        self._idle: tuple[object, Workers] | None = None
        self._closings = 0
        self._lock = Lock()

    @contextmanager
    def lend(self, options: RunOptions) -> Iterator[Workers]:
        terms = (options, _inherited())
        with self._lock:
            idle, self._idle, closings = self._idle, None, self._closings
        if idle and idle[0] != terms:
            idle[1].close()
            idle = None
        workers, kept = idle[1] if idle else Workers(options), False
        try:
            yield workers
            workers.rest()
            with self._lock:
                if self._idle is None and closings == self._closings:
                    self._idle, kept = (terms, workers), True
        finally:
            if not kept:
                workers.close()

    def close(self) -> None:
        """Workers that are lent out end when they come back. A later call starts new ones."""
        with self._lock:
            idle, self._idle = self._idle, None
            self._closings += 1
        if idle:
            idle[1].close()


def _inherited() -> object:
    """What a worker takes from this process as it starts, and would not see change."""
    folder = None
    with suppress(OSError):  # it has been deleted
        folder = Path.cwd()
    return os.getpid(), folder, dict(os.environ), list(sys.path)
