"""A file as the rest of Chunkwright gets it, and many files at once in workers."""

import os
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol, TypeVar

from chunkwright.ingest import load_reader, read_document, reading_effort
from chunkwright.ingest.limits import require_regular_file
from chunkwright.ingest.pictures import save_pictures
from chunkwright.ingest.unpacking import Unpacking, unpacked
from chunkwright.model.account import without_private_text
from chunkwright.model.document import Document
from chunkwright.model.errors import UsageError
from chunkwright.model.options import ReadOptions
from chunkwright.model.paths import path_text
from chunkwright.model.report import Observer
from chunkwright.model.sharing import Share
from chunkwright.workers.jobs import Failure, Result
from chunkwright.workers.runner import Workers


class OnFile(Protocol):
    @property
    def path(self) -> Path: ...


FileJob = TypeVar("FileJob", bound=OnFile)


def check_installed(options: ReadOptions) -> ReadOptions:
    if options.tables == "camelot" and find_spec("camelot") is None:
        raise UsageError(
            "--tables camelot needs an extra: pip install 'chunkwright[camelot]'. Or give --tables builtin."
        )
    return options


def read_file(path: Path, options: ReadOptions, share: Share, unpacking: Unpacking) -> Document:
    """What the author hid or deleted goes no further than this, nor do comments that were not asked for."""
    require_regular_file(path)
    document = read_document(path, options, share)
    if options.images:
        unsaved = save_pictures(document, path, options, Path(options.images))
        document = replace(document, unread=(*document.unread, *unsaved))
    if options.inset:  # which shows neither comments nor what is printed in its margins
        hidden = tuple(replace(aside, reason="hidden") for aside in document.set_aside)
        document = replace(document, set_aside=hidden)
    set_aside = tuple(
        aside if options.comments and aside.reason == "comment" else without_private_text(aside)
        for aside in document.set_aside
    )
    document = replace(document, set_aside=set_aside)
    return unpacked(document, unpacking) if document.inner else document


def read_files(
    function: Callable[[FileJob, Share], Result],
    jobs: Sequence[FileJob],
    workers: Workers,
    observer: Observer,
    *,
    ordered: bool = True,
    meanwhile: Callable[[], bool] = lambda: False,
) -> Generator[tuple[int, Result | Failure], None, None]:
    def on_pages(job: FileJob, done: int, total: int) -> None:
        observer.reading(path_text(job.path), done, total)

    return workers.run(
        function, jobs, ordered=ordered, prepare=_load_reader, on_pages=on_pages, meanwhile=meanwhile
    )


def _load_reader(job: OnFile) -> None:
    load_reader(job.path.suffix.lower())


def likely_cost(path: str | Path, size: int | None = None) -> float:
    """Roughly in seconds. Costly files go first, so that none is left to keep one worker busy at the end."""
    if size is None:
        try:
            size = Path(path).stat().st_size
        except OSError:
            size = 0
    effort = reading_effort(os.path.splitext(path)[1])  # noqa: PTH122 (no Path is made for every file)
    return effort.each + effort.a_megabyte * size / 1e6
