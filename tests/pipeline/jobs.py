"""Work for worker processes, which must be able to import it."""

import os
import signal
import threading

from chunkwright import UsageError


def misbehave(job):
    if job == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    if job == "exits":
        os._exit(3)
    if job == "raises":
        raise ValueError("a fault")
    if job == "refuses":
        raise UsageError("wrong for every file")
    if job == "hangs":
        threading.Event().wait()
    os.write(1, b"noise from a library\n")
    return job, os.getpid()
