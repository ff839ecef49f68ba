"""Starts a program in a process group of its own, which ends when we do, however that is."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import IO, Any, Self

# Its input ends when the parent does. A program stuck in C could not notice for itself.
_GUARD = 'read -r line; kill -s KILL -- "-$0"; [ -n "$line" ] || [ -z "$1" ] || rm -rf -- "$1"'
_OURS = "_CHUNKWRIGHT_SUBPROCESS"


class Subprocess:
    """`scratch` is a folder to delete if we die. `streams` are Popen's, and lead nowhere by default."""

    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], *, scratch: str = "", **streams: Any
    ) -> None:
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), DEVNULL) | streams
        # In a session of its own it does not get Ctrl-C, which is for the parent.
        self.process: subprocess.Popen[bytes] = subprocess.Popen(
            command, env={**os.environ, **environment}, start_new_session=True, **streams
        )
        self._guard: subprocess.Popen[bytes] | None = None
        if sys.platform != "win32":
            guard = ["/bin/sh", "-c", _GUARD, str(self.process.pid), scratch]
            self._guard = subprocess.Popen(
                guard, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
            )

    @classmethod
    def python(cls, function: str, environment: Mapping[str, str], *, scratch: str = "") -> Self:
        """Runs `module:function` of ours, which talks through its standard input and output."""
        module, _, name = function.partition(":")
        # The collector would sweep the heap again and again while modules load and pages pile up.
        program = f"import gc; gc.set_threshold(100_000); from {module} import {name}; {name}()"
        environment = {**environment, _OURS: "1", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        # -P keeps the working directory, which may hold anyone's files, off the import path.
        command = [sys.executable, "-P", "-c", program]
        return cls(command, environment, scratch=scratch, stdin=PIPE, stdout=PIPE, stderr=None)

    def kill(self) -> None:
        """With whatever it has started. Any thread may call this."""
        if sys.platform == "win32":
            self.process.kill()
        elif self.process.returncode is None:  # once it is reaped, its number may go to another
            with suppress(ProcessLookupError, PermissionError):  # macOS raises the latter for zombies
                os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> None:
        """The guard, as it leaves, ends whatever a program that has exited left running."""
        self.kill()
        if self._guard and self._guard.returncode is None:
            self._guard.communicate(b"done\n")
        with suppress(OSError), self.process:
            pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def is_our_process() -> bool:
    """Only there may we change what a whole process shares."""
    return _OURS in os.environ


def reply_stream() -> IO[bytes]:
    """For a process of `Subprocess.python`: whatever a library prints must not land among its replies."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return replies
