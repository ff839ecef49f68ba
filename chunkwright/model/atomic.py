"""Replaces a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO


@contextmanager
def replacing(target: Path, *, private: bool = False, durable: bool = True) -> Iterator[BinaryIO]:
    """What is written takes the name `target` once the block ends without an error.

    It keeps the permissions of the file that it replaces, unless it is `private` to its owner.
    A `durable` one is on the disk by then. A link at `target` is replaced, and not followed.
    """
    with TemporaryDirectory(prefix=".chunkwright-", dir=target.parent) as folder:
        draft = Path(folder, "draft")
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if not private and target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
