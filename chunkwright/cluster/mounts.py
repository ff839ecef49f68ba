"""Where a worker finds the files that the submitter named."""

import os
from collections.abc import Generator, Mapping
from pathlib import PurePath

from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.paths import PathLike, os_cause, path_text
from chunkwright.model.record import DocumentRecord
from chunkwright.sources.folder.files import open_file
from chunkwright.sources.protocol import Item, Listing, Run, Snapshot, Source


class Mounts(Source):
    """Maps the submitter's folders to this machine's. Given any, it allows no path outside them."""

    def __init__(self, folders: Mapping[str, PathLike]) -> None:
        pairs = [(PurePath(theirs), PurePath(ours)) for theirs, ours in folders.items()]
        for theirs, ours in pairs:
            if not (theirs.is_absolute() and ours.is_absolute()):
                raise UsageError("--mount takes two absolute paths, as in /srv/share=/mnt/share.")
            if not os.path.isdir(ours):  # noqa: PTH112  (Path.is_dir raises where it may not look)
                raise UsageError(f"--mount names {path_text(ours)}, which is not a folder on this machine.")
        self._pairs = sorted(pairs, key=lambda pair: -len(pair[0].parts))

    def listings(self, run: Run) -> Generator[Listing, None, None]:
        """The submitter lists the files, and a worker only opens them."""
        yield from ()

    def open(self, item: Item, stored: DocumentRecord | None) -> Snapshot:
        return open_file(self.locate(item.path), stored)

    def locate(self, path: str) -> str:
        if not self._pairs:
            return path
        place = PurePath(os.path.normpath(path))
        for theirs, ours in self._pairs:
            if place.is_relative_to(theirs):
                return str(ours / place.relative_to(theirs))
        raise ReadError(f"{path_text(path)}, which is under no --mount")

    def require_visible(self, path: str) -> None:
        here = self.locate(path)
        try:
            os.close(os.open(here, os.O_RDONLY | os.O_NONBLOCK))
        except OSError as error:
            raise ReadError(
                f"{path_text(here)} ({os_cause(error)}); share the folder with it, or give it --mount"
            ) from error
