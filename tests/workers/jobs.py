"""Work for worker processes, which must be able to import it."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

from chunkwright import UsageError

_LEAKED = []


def misbehave(job, share=None):
    if isinstance(job, Path) and not job.exists():
        job.touch()
        job = "killed"
    if job == "exhausts":
        bytearray(1 << 60)
    if job == "breeds":
        subprocess.run([sys.executable, "-c", "import time; x = b'x' * 300_000_000; time.sleep(600)"])
    if job == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    if job == "exits":
        os._exit(3)
    if job == "raises":
        raise ValueError("a fault")
    if job == "refuses":
        raise UsageError("wrong for every file")
    if job == "swells":
        hoard = b"x" * 300_000_000
        time.sleep(len(hoard))
    if job == "hangs":
        threading.Event().wait()
    os.write(1, b"noise from a library\n")
    return job, os.getpid()


def freeze(_, share):
    """Starts a child, names both processes, and hangs in C without letting go of the GIL."""
    child = subprocess.Popen(["sleep", "600"])
    print(os.getpid(), child.pid, file=sys.stderr, flush=True)
    ctypes.PyDLL(None).sleep(600)


def leak(megabytes, share):
    _LEAKED.append(b"x" * megabytes * 1_000_000)
    time.sleep(0.6)  # so that the watchdog looks
    return len(_LEAKED)


def share_out(items, share):
    return share(_after_company, items, pages=True)


def fault_in_helpers(job, share):
    folder, fault = job
    return share(partial(_as_helper, os.getpid(), fault), [folder] * 6)


def _as_helper(owner, fault, folder):
    return _after_company((folder, "a" if os.getpid() == owner else fault))


def _after_company(item):
    """Waits until a second process has come to the folder, which shows that the work is shared."""
    folder, job = item
    (folder / str(os.getpid())).touch()
    while len(list(folder.iterdir())) < 2:
        time.sleep(0.01)
    return misbehave(job)


class _OpenFile:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, job):
        return _after_company((self.folder, job))

    def close(self):
        (self.folder.parent / "closed").touch()


def share_open_file(folder, share):
    return share(_OpenFile(folder), range(6))
