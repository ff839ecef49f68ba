"""Temporary folders hold users' content, so they must not outlast us even if we are killed."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory

from chunkwright.model.paths import PathLike

# Its input ends when we do. It pauses since our workers, which may still be writing, are only then killed.
_GUARD = 'read -r line || { sleep 0.2; rm -rf -- "$0"; }'


@contextmanager
def deleted_if_we_die(folder: PathLike) -> Iterator[None]:
    if os.name != "posix":
        yield
        return
    command = ["/bin/sh", "-c", _GUARD, os.fspath(folder)]
    guard = subprocess.Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
    try:
        yield
    finally:
        guard.communicate(b"done\n")


@contextmanager
def temporary_folder(within: PathLike | None = None) -> Iterator[str]:
    """Within another folder it is hidden, so that no walk takes its files for documents."""
    prefix = ".chunkwright-" if within else "chunkwright-"
    folder = TemporaryDirectory(prefix=prefix, dir=within, ignore_cleanup_errors=True)
    with deleted_if_we_die(folder.name), folder:
        yield folder.name
