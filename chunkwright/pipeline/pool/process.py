"""The parent's end of one worker process."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from threading import Event, Lock
from time import monotonic
from typing import Any

from chunkwright.model.errors import UsageError
from chunkwright.pipeline.pool.messages import Help, Own, Prepare
from chunkwright.pipeline.pool.watchdog import Watchdog
from chunkwright.pipeline.workers import Failure, Limits

# The collector would sweep the heap again and again while modules load and pages pile up.
_PROGRAM = (
    "import gc; gc.set_threshold(100_000); from chunkwright.pipeline.pool.serving import serve; serve()"
)
# Its input ends when the parent does, however that ends. A worker stuck in C could not notice for itself.
_GUARD = 'read -r line; kill -s KILL -- "-$0"'


class Mishap(Failure):
    """A process has ended, perhaps through no fault of its job."""


class WorkerProcess:
    """Starts its process on first use, and again after a crash."""

    def __init__(self, limits: Limits) -> None:
        self.turn = Lock()  # held for a whole task, since runs may overlap
        self._limits = limits
        self._state = Lock()
        self._life: _Life | None = None
        self._asking: Event | None = None
        self._dismissed = False

    def ask(self, message: object, run_over: Event) -> Any:
        begins = isinstance(message, Prepare | Own | Help)
        with self._state:
            if self._dismissed or run_over.is_set():
                self._end()
                raise UsageError("The workers were closed during a run.")
            if begins and self._life and self._life.process.poll() is not None:
                self._end()
            life = self._life = self._life or _Life(self._limits)
            life.tasks += isinstance(message, Own | Help)
            self._asking = run_over
        sound = False
        try:
            reply = life.exchange(message)
            sound = not (isinstance(reply, Failure) and reply.fatal)
        finally:
            with self._state:
                self._asking = None
                if not sound or self._dismissed:
                    self._end()
        if isinstance(reply, UsageError):
            raise reply
        return reply

    def interrupt(self, run_over: Event) -> None:
        """Ends the process if it is at work for that run."""
        with self._state:
            if self._life and self._asking is run_over:
                self._life.kill()

    def dismiss(self) -> None:
        with self._state:
            self._dismissed = True
            if self._life and self._asking:
                self._life.kill()  # the thread that is asking will release it
            else:
                self._end()

    def _end(self) -> None:
        life, self._life = self._life, None
        if life:
            life.kill()
            life.release()


class _Life:
    """One process, from its start to its end."""

    def __init__(self, limits: Limits) -> None:
        self.process = _start_process()
        self.tasks = 0
        self._guard = _start_guard(self.process.pid) if os.name == "posix" else None
        self._watchdog = Watchdog(self.process.pid, limits)

    def exchange(self, message: object) -> Any:
        process, watchdog = self.process, self._watchdog
        assert process.stdin and process.stdout
        request = pickle.dumps(message)
        watchdog.busy_since = monotonic()
        try:
            process.stdin.write(request)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            reply = Mishap(_cause_of_death(process.wait()), fatal=True)
        watchdog.busy_since = None
        if watchdog.verdict:  # even if it answered just as it was ended, since the next file must not pay
            # Part of the memory may be what earlier files left behind.
            kind = Mishap if watchdog.swollen and self.tasks > 1 else Failure
            return kind(watchdog.verdict, fatal=True)
        return reply

    def kill(self) -> None:
        self._watchdog.kill()
        self.process.wait()

    def release(self) -> None:
        """The guard, as it leaves, ends whatever a crashed worker had started."""
        self._watchdog.stop()
        for process in filter(None, (self._guard, self.process)):
            with suppress(OSError), process:
                pass


def _cause_of_death(code: int) -> str:
    how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    hint = (
        ", most likely because the machine ran out of memory" if code < 0 and -code == signal.SIGKILL else ""
    )
    return f"the process reading it ended unexpectedly ({how}){hint}"


def _start_guard(group: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["/bin/sh", "-c", _GUARD, str(group)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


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
