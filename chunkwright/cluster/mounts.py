"""Where a worker finds the files that the submitter named."""

import os
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from pathlib import PurePath

from chunkwright.cluster.tasks import Task
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.paths import PathLike, os_cause, path_text
from chunkwright.model.record import DocumentRecord
from chunkwright.sources.folder.files import open_file
from chunkwright.sources.protocol import Item, Listing, Run, Snapshot, Source


class Mounts:
    """Maps the submitter's folders to this machine's, and allows no path outside them."""

    def __init__(self, folders: Mapping[str, PathLike]) -> None:
        if not folders:  # or whoever can publish a task could have any file of this machine indexed
            raise UsageError("A worker needs the folders that it may read, as in --mount /srv/share.")
        pairs = [(PurePath(theirs), PurePath(ours)) for theirs, ours in folders.items()]
        for theirs, ours in pairs:
            if not (theirs.is_absolute() and ours.is_absolute()):
                raise UsageError("--mount takes absolute paths, as in /srv/share or /srv/share=/mnt/share.")
            if not os.path.isdir(ours):  # noqa: PTH112  (Path.is_dir raises where it may not look)
                raise UsageError(f"--mount names {path_text(ours)}, which is not a folder on this machine.")
        self._pairs = sorted(pairs, key=lambda pair: -len(pair[0].parts))

    def locate(self, path: str) -> str:
        place = PurePath(os.path.normpath(path))
        for theirs, ours in self._pairs:
            if place.is_relative_to(theirs):
                return self._confined(ours / place.relative_to(theirs))
        raise ReadError(f"{path_text(path)}, which is under no --mount")

    def _confined(self, here: PurePath) -> str:
        target = PurePath(os.path.realpath(here))
        if not any(target.is_relative_to(os.path.realpath(ours)) for _, ours in self._pairs):
            raise ReadError(f"{path_text(here)}, which links to a place under no --mount")
        return str(here)

    def require_visible(self, path: str) -> None:
        here = self.locate(path)
        try:
            os.close(os.open(here, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)))  # a pipe would block
        except OSError as error:
            raise ReadError(
                f"{path_text(here)} ({os_cause(error)}); share the folder with it, or give it --mount"
            ) from error


@dataclass(frozen=True)
class TaskFile(Source):
    """The one file of a task. `require_latest` raises once a later run has asked something else of it."""

    task: Task
    mounts: Mounts
    require_latest: Callable[[], None]

    def listings(self, run: Run) -> Generator[Listing, None, None]:
        yield Listing([self.task.file], {self.task.file.doc_id: self.task.aliases})

    def open(self, item: Item, stored: DocumentRecord | None) -> Snapshot:
        snapshot = open_file(item.path, item.file, stored, self.mounts.locate)

        def is_current() -> bool:  # the store asks this once it has taken its turn for the document
            self.require_latest()
            return snapshot.is_current()

        return snapshot._replace(is_current=is_current)
