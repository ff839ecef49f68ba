"""Ends a worker that hangs or swells, so that it costs one file and not the run or the machine."""

from contextlib import suppress
from threading import Event, Thread
from time import monotonic

import psutil

from chunkwright.model.options import RunOptions
from chunkwright.workers.subprocesses import Subprocess

POLL_SECONDS = 0.2


class Watchdog:
    def __init__(self, child: Subprocess, limits: RunOptions) -> None:
        self._child, self._limits = child, limits
        self._process = psutil.Process(child.process.pid)
        self._stopped = Event()
        self.busy_since: float | None = None
        self.cause: str | None = None
        self.out_of_memory = False
        Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def megabytes(self) -> float:
        try:
            return self._memory(with_children=False) / 1e6
        except psutil.Error:
            return 0

    def _watch(self) -> None:
        seconds, megabytes = self._limits.timeout, self._limits.max_memory
        with suppress(psutil.Error):
            while not self.cause and not self._stopped.wait(POLL_SECONDS):
                if (since := self.busy_since) is None:
                    continue
                if monotonic() - since > seconds:
                    self.cause = f"too slow: no progress in {seconds:g} seconds; --timeout allows more"
                elif self._memory(with_children=monotonic() - since > POLL_SECONDS) > megabytes * 1e6:
                    self.out_of_memory = True
                    self.cause = f"too large: reading it took over {megabytes} MB; --max-memory allows more"
            if self.cause:
                self._child.kill()

    def _memory(self, with_children: bool) -> int:
        """Finding children means reading every process on the machine, which quick steps are spared."""
        total: int = self._process.memory_info().rss
        for child in self._process.children(recursive=True) if with_children else ():
            with suppress(psutil.Error):
                total += child.memory_info().rss
        return total
