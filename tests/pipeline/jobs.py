"""Work for worker processes, which must be able to import it."""

import os
import signal
import threading
import time

from chunkwright import UsageError


def misbehave(job, share=None):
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


def share_out(items, share):
    return share(_after_company, items, pages=True)


def _after_company(item):
    """Waits until a second process has come to the folder, which shows that the work is shared."""
    folder, job = item
    (folder / str(os.getpid())).touch()
    while len(list(folder.iterdir())) < 2:
        time.sleep(0.01)
    return misbehave(job)
