"""The parent's end of one worker process."""

import os
import pickle
import signal
import sys
from threading import Condition, Event, Lock
from time import monotonic
from typing import Any

from chunkwright.model.errors import UsageError
from chunkwright.model.options import RunOptions
from chunkwright.workers.jobs import Failure
from chunkwright.workers.messages import Help, Own, Prepare
from chunkwright.workers.subprocesses import Subprocess
from chunkwright.workers.watchdog import Watchdog

MOST_IDLE_MEGABYTES = 500  # a process seldom hands back the memory that a large file took
LONGEST_RELEASE = 5  # seconds; a finalizer may run on the very thread that it would wait for


class Crash(Failure):
    """A process has ended, perhaps through no fault of its job."""


class WorkerProcess:
    """Starts its process on first use, and again after a crash."""

    def __init__(self, limits: RunOptions) -> None:
        self.turn = Lock()  # held for a whole task, since runs may overlap
        self._limits = limits
        self._state = Condition()
        self._running: _Running | None = None
        self._asking: Event | None = None
        self._dismissed = False

    @property
    def tasks(self) -> int:
        """Those that its process has begun. The first is slow: it loads a reader and the tokenizer."""
        return running.tasks if (running := self._running) else 0

    def ask(self, message: object, run_over: Event) -> Any:
        begins = isinstance(message, Prepare | Own | Help)
        with self._state:
            if self._dismissed or run_over.is_set():
                self._end()
                raise UsageError("The workers were closed during a run.")
            if begins and self._running and self._running.process.poll() is not None:
                self._end()
            running = self._running = self._running or _Running(self._limits)
            running.tasks += isinstance(message, Own | Help)
            running.helps = isinstance(message, Help)
            self._asking = run_over
        sound = False
        try:
            reply = running.exchange(message)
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
            if self._running and self._asking is run_over:
                self._running.kill()

    def rest(self, *, stay: bool) -> None:
        """Ends the process, unless it may `stay` and is small. One that stays holds no file open."""
        with self._state:
            if not (running := self._running):
                return
            if not stay or running.watchdog.megabytes() > MOST_IDLE_MEGABYTES:
                (running.kill if self._asking else self._end)()
                return
        if running.helps:
            with self.turn:
                self.ask(Prepare(id, None), Event())

    def dismiss(self) -> None:
        with self._state:
            self._dismissed = True
            if self._running and self._asking:
                self._running.kill()  # the thread that is asking will release it
                self._state.wait_for(lambda: not self._running, LONGEST_RELEASE)
            else:
                self._end()

    def _end(self) -> None:
        running, self._running = self._running, None
        if running:
            running.close()
            self._state.notify_all()


class _Running:
    """One process, from its start to its end."""

    def __init__(self, limits: RunOptions) -> None:
        # NumPy would start a spinning thread for every core, in every worker.
        threads = {"OPENBLAS_NUM_THREADS": os.environ.get("OPENBLAS_NUM_THREADS", "1")}
        self._child = Subprocess.python("chunkwright.workers.serving:serve", threads)
        self.process = self._child.process
        self.tasks = 0
        self.helps = False
        self.watchdog = Watchdog(self._child, limits)

    def exchange(self, message: object) -> Any:
        process, watchdog = self.process, self.watchdog
        assert process.stdin and process.stdout
        request = pickle.dumps(message)
        watchdog.busy_since = monotonic()
        try:
            process.stdin.write(request)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            reply = Crash(_cause_of_death(process.wait()), fatal=True)
        watchdog.busy_since = None
        if watchdog.cause:  # even if it answered just as it was ended, since the next file must not pay
            # Part of the memory may be what earlier files left behind.
            kind = Crash if watchdog.out_of_memory and self.tasks > 1 else Failure
            return kind(watchdog.cause, fatal=True)
        return reply

    def kill(self) -> None:
        self._child.kill()
        self.process.wait()

    def close(self) -> None:
        self.watchdog.stop()
        self._child.close()


def _cause_of_death(code: int) -> str:
    how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    is_killed = sys.platform != "win32" and -code == signal.SIGKILL
    hint = ", most likely because the machine ran out of memory" if is_killed else ""
    return f"the process reading it ended unexpectedly ({how}){hint}"
