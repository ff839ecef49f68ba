"""Pictures of a stored document's pages. They are drawn in worker processes, only from its own content."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from chunkwright.ingest.nests import inner_file
from chunkwright.ingest.style_sheets import SHEETS
from chunkwright.model.errors import NotFoundError, ReadError, SourceError, UsageError
from chunkwright.model.options import ReadOptions, RunOptions
from chunkwright.model.paths import is_local, is_web
from chunkwright.model.record import DocumentRecord
from chunkwright.model.sharing import Share
from chunkwright.sources.folder.files import content_hash, stamp_of
from chunkwright.sync.copies import find_copy
from chunkwright.workers.jobs import Failure
from chunkwright.workers.runner import Workers

SourceState = Literal["same", "changed", "missing", "web", "unkept"]
Result = TypeVar("Result")
Nest = Sequence[DocumentRecord]  # a document, after those of the files that it lies in

WIDTHS = range(50, 4001)
_DRAWING = RunOptions(jobs=2, timeout=60, max_memory=2000)
_LOST = {
    "changed": "The file has changed since it was read, so its pages would not match its chunks.",
    "missing": "The file is no longer where it was read from.",
    "web": "The document was crawled, and no copy of it is kept. Open its URL.",
    "unkept": "No copy of the file is kept here, so its pages cannot be drawn.",
}


class PageSizes(NamedTuple):
    source: SourceState
    sizes: list[tuple[float, float] | None]  # in points; empty where no page can be drawn
    cause: str | None = None  # why the pages of a file that is the same cannot be drawn


class Drawable(Protocol):
    """As a `Library` is."""

    def pages(self, doc_id: str, *, password: str | None = ...) -> PageSizes: ...

    def page_picture(
        self, doc_id: str, page: int, *, width: int = ..., password: str | None = ...
    ) -> bytes: ...


class Painter:
    def __init__(self, data: Callable[[], Path]) -> None:
        self._workers, self._data = Workers(_DRAWING), data

    def pages(self, nest: Nest, password: str | None) -> PageSizes:
        from chunkwright.ingest.page_images import DRAWN_TYPES, page_sizes

        state, record = self._source(nest[0])[0], nest[-1]
        if state != "same" or record.file_type not in DRAWN_TYPES:
            return PageSizes(state, [])
        arguments = record.file_type, record.page_count, password
        try:
            return PageSizes(state, self._isolated(nest, password, page_sizes, *arguments))
        except SourceError as error:
            return PageSizes(self._source(nest[0])[0], [], str(error))

    def picture(self, nest: Nest, page: int, width: int, password: str | None) -> bytes:
        from chunkwright.ingest.page_images import DRAWN_TYPES, page_jpeg

        record = nest[-1]
        if record.file_type not in DRAWN_TYPES or not 1 <= page <= record.page_count:
            raise NotFoundError(f"{record.file} has no picture of a page {page}.")
        if width not in WIDTHS:
            raise UsageError(f"The width must be from {WIDTHS[0]} to {WIDTHS[-1]} pixels.")
        return self._isolated(nest, password, page_jpeg, record.file_type, page, width, password)

    def close(self) -> None:
        self._workers.close()

    def _isolated(
        self, nest: Nest, password: str | None, work: Callable[..., Result], *rest: object
    ) -> Result:
        """`work` is given the file, and then the `rest`."""
        record, steps = (
            nest[-1],
            [
                (
                    ReadOptions(**outer.reading.options, password=password),
                    inner.file.removeprefix(f"{outer.file}/"),
                )
                for outer, inner in pairwise(nest)
            ],
        )
        opening = partial(inner_file, self._same_file(nest[0]), steps, record.content_hash)
        [(_, result)] = self._workers.run(_call, [(opening, work, rest)])
        self._same_file(nest[0])  # it may have been replaced meanwhile
        if isinstance(result, Failure):
            raise SourceError(f"{record.file}: {result.cause}")
        return result

    def _source(self, record: DocumentRecord) -> tuple[SourceState, Path]:
        if is_local(record.path):
            return _file_state(record), Path(record.path)
        if copy := find_copy(record, self._data()):
            return "same", copy
        return "web" if is_web(record.path) else "missing" if record.kept_in else "unkept", Path()

    def _same_file(self, record: DocumentRecord) -> Path:
        state, file = self._source(record)
        if state != "same":
            raise SourceError(_LOST[state])
        return file


def _file_state(record: DocumentRecord) -> SourceState:
    if not (stamp := stamp_of(record.path)):
        return "missing"
    if not record.content_hash:  # it has never been read, so it differs from nothing
        return "same"
    try:
        same = stamp == record.stamp.partition(SHEETS)[0] or _hash(record.path, stamp) == record.content_hash
    except ReadError:
        return "missing"
    return "same" if same else "changed"


@lru_cache(maxsize=256)
def _hash(path: str, stamp: str) -> str:
    return content_hash(path, stamp)


def _call(
    job: tuple[Callable[[], AbstractContextManager[Path]], Callable[..., Result], Any], _: Share
) -> Result:
    opening, work, rest = job
    with opening() as file:
        return work(file, *rest)
