"""The real command, on a free port of loopback."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def served(store, *flags):
    """Yields the URL. Whatever the server prints later, such as a traceback, fails the test."""
    command = [sys.executable, "-m", "chunkwright", "serve", "--store", store, "--port", 0, *flags]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as server:
        try:
            first = server.stderr.readline()
            address = re.match(r"Serving at (\S+)\.", first)
            assert address, first
            yield address[1]
        finally:
            server.send_signal(signal.SIGINT)
            said = server.communicate(timeout=30)[1]
    assert (server.returncode, said) == (0, "")
