"""The parent's end of one worker process."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

from chunkwright.model.errors import UsageError
from chunkwright.pipeline.workers import Failure

# The collector would sweep the heap again and again while modules load and pages pile up.
_PROGRAM = (
    "import gc; gc.set_threshold(100_000); from chunkwright.pipeline.pool.serving import serve; serve()"
)


class WorkerProcess:
    """Starts its process on first use, and again after a crash."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._dismissed = False

    def ask(self, message: object) -> Any:
        process = self._process = self._process or _start_process()
        if self._dismissed:
            process.kill()
        assert process.stdin and process.stdout
        try:
            pickle.dump(message, process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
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
