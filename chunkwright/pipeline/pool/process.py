"""The parent's end of one worker process."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from time import monotonic
from typing import Any

from chunkwright.model.errors import UsageError
from chunkwright.pipeline.pool.watchdog import Watchdog
from chunkwright.pipeline.workers import Failure, Limits

# The collector would sweep the heap again and again while modules load and pages pile up.
_PROGRAM = (
    "import gc; gc.set_threshold(100_000); from chunkwright.pipeline.pool.serving import serve; serve()"
)


class WorkerProcess:
    """Starts its process on first use, and again after a crash."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._running: tuple[subprocess.Popen[bytes], Watchdog] | None = None
        self._dismissed = False

    def ask(self, message: object) -> Any:
        if self._running is None:
            process = _start_process()
            self._running = process, Watchdog(process.pid, self._limits)
        process, watchdog = self._running
        if self._dismissed:
            watchdog.kill()
        assert process.stdin and process.stdout
        watchdog.busy_since = monotonic()
        try:
            pickle.dump(message, process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            code = process.wait()
            how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            self.reap()
            return Failure(watchdog.verdict or f"the process reading it ended unexpectedly ({how})")
        watchdog.busy_since = None
        if watchdog.verdict:  # it answered just as it was ended, and the next file must not pay
            self.reap()
            return Failure(watchdog.verdict)
        if isinstance(reply, UsageError):
            raise reply
        return reply

    def dismiss(self) -> None:
        self._dismissed = True
        if running := self._running:
            running[1].kill()

    def reap(self) -> None:
        if self._running:
            process, watchdog = self._running
            watchdog.stop()
            with suppress(OSError), process:
                self._running = None


def _start_process() -> subprocess.Popen[bytes]:
    import_path = os.pathsep.join(filter(None, sys.path))
    # -P keeps the working directory, which may hold anyone's files, off the import path.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # NumPy would start a spinning thread for every core, in every worker.
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": import_path},
        start_new_session=True,  # Ctrl-C is for the parent, which then ends its workers
    )
