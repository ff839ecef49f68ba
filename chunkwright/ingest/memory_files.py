"""Content that a reader must be given by a path, and that should not outlive a worker that is killed."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from chunkwright.workers.folders import temporary_folder

_OPEN_FILES = Path("/proc/self/fd")


@contextmanager
def memory_file(name: str, content: bytes) -> Iterator[Path]:
    """On Linux only a link is on disk, which only this process can follow. Elsewhere it is a private file."""
    with ExitStack() as stack:
        folder = stack.enter_context(temporary_folder())
        path = Path(folder, name)
        if hasattr(os, "memfd_create") and _OPEN_FILES.exists():
            stack.callback(os.close, descriptor := os.memfd_create("chunkwright"))
            path.symlink_to(_OPEN_FILES / str(descriptor))
        path.write_bytes(content)
        yield path
