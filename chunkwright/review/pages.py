"""Pictures of a stored document's pages. They are drawn in worker processes, only from its own content."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, TypeVar

from chunkwright.model.errors import NotFoundError, ReadError, SourceError, UsageError
from chunkwright.model.options import RunOptions
from chunkwright.model.paths import is_local, is_web
from chunkwright.model.record import DocumentRecord
from chunkwright.model.sharing import Share
from chunkwright.sources.folder.files import content_hash, stamp_of
from chunkwright.sync.copies import find_copy
from chunkwright.workers.jobs import Failure
from chunkwright.workers.runner import Workers

SourceState = Literal["same", "changed", "missing", "web", "unkept"]
Result = TypeVar("Result")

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

    def pages(self, record: DocumentRecord, password: str | None) -> PageSizes:
        from chunkwright.ingest.page_images import DRAWN_TYPES, page_sizes

        state, file = self._source(record)
        if state != "same" or record.file_type not in DRAWN_TYPES:
            return PageSizes(state, [])
        measure = partial(page_sizes, file, record.file_type, record.page_count, password)
        try:
            return PageSizes(state, self._isolated(record, measure))
        except SourceError as error:
            return PageSizes(self._source(record)[0], [], str(error))

    def picture(self, record: DocumentRecord, page: int, width: int, password: str | None) -> bytes:
        from chunkwright.ingest.page_images import DRAWN_TYPES, page_jpeg

        if record.file_type not in DRAWN_TYPES or not 1 <= page <= record.page_count:
            raise NotFoundError(f"{record.file} has no picture of a page {page}.")
        if width not in WIDTHS:
            raise UsageError(f"The width must be from {WIDTHS[0]} to {WIDTHS[-1]} pixels.")
        draw = partial(page_jpeg, self._same_file(record), record.file_type, page, width, password)
        return self._isolated(record, draw)

    def close(self) -> None:
        self._workers.close()

    def _isolated(self, record: DocumentRecord, work: Callable[[], Result]) -> Result:
        [(_, result)] = self._workers.run(_call, [work])
        self._same_file(record)  # it may have been replaced meanwhile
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
        same = stamp == record.stamp or _hash(record.path, stamp) == record.content_hash
    except ReadError:
        return "missing"
    return "same" if same else "changed"


@lru_cache(maxsize=256)
def _hash(path: str, stamp: str) -> str:
    return content_hash(path, stamp)


def _call(work: Callable[[], Result], _: Share) -> Result:
    return work()
