"""Ends a worker that hangs or swells, so that it costs one file and not the run or the machine."""

import os
import signal
from contextlib import suppress
from threading import Event, Thread
from time import monotonic

import psutil

from chunkwright.pipeline.workers import Limits

GLANCE = 0.2  # seconds


class Watchdog:
    def __init__(self, pid: int, limits: Limits) -> None:
        self._process, self._limits = psutil.Process(pid), limits
        self._stopped = Event()
        self.busy_since: float | None = None
        self.verdict: str | None = None
        self.swollen = False
        Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def kill(self) -> None:
        """With what it has started, such as Tesseract."""
        with suppress(psutil.Error, ProcessLookupError):
            if not hasattr(os, "killpg"):
                self._process.kill()
            elif self._process.is_running():  # its number may since have gone to another
                os.killpg(self._process.pid, signal.SIGKILL)

    def _watch(self) -> None:
        seconds, megabytes = self._limits
        with suppress(psutil.Error):
            while not self.verdict and not self._stopped.wait(GLANCE):
                if (since := self.busy_since) is None:
                    continue
                if monotonic() - since > seconds:
                    self.verdict = f"too slow: no progress in {seconds:g} seconds; --timeout allows more"
                elif self._memory(with_children=monotonic() - since > GLANCE) > megabytes * 1e6:
                    self.swollen = True
                    self.verdict = f"too large: reading it took over {megabytes} MB; --max-memory allows more"
            if self.verdict:
                self.kill()

    def _memory(self, with_children: bool) -> int:
        """Finding children means reading every process on the machine, which quick steps are spared."""
        total: int = self._process.memory_info().rss
        for child in self._process.children(recursive=True) if with_children else ():
            with suppress(psutil.Error):
                total += child.memory_info().rss
        return total
