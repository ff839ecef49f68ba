"""One file that the caller hands over: as bytes, as a binary stream, or by its path."""

import hashlib
import io
import os
import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from chunkwright.ingest import limits, size_limit
from chunkwright.model.chunk import digest
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.paths import ADDED, PathLike, disk_name, is_one_line, os_cause, path_text, plain_name
from chunkwright.model.record import DocumentRecord
from chunkwright.sources.folder.files import open_file, sheets_beside
from chunkwright.sources.folder.identity import lone_item
from chunkwright.sources.protocol import Item, Listing, Run, Snapshot, Source
from chunkwright.workers.folders import temporary_folder

DEFAULT_SOURCE = "added"
LONGEST_ID = 400  # bytes; a server's own ids hold 512, and are made from it
_SERVERS_OWN = re.compile(r"asked:.*|parsed:.*:\d+:\d+")  # a server keeps these among the documents' ids


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


Content = bytes | bytearray | memoryview | Readable | PathLike


class Given(Source):
    keeps_copies = False
    remembers = False

    def __init__(self, item: Item, snapshot: Snapshot) -> None:
        self._item, self._snapshot = item, snapshot

    def listings(self, run: Run) -> Generator[Listing, None, None]:
        yield Listing([self._item], is_whole=True)

    def open(self, item: Item, stored: DocumentRecord | None) -> Snapshot:
        return self._snapshot


def file_name(content: Content, given: str | None) -> str:
    """A path and an open file have a name of their own."""
    own = content if isinstance(content, str | os.PathLike) else getattr(content, "name", None)
    if not isinstance(named := own if given is None else given, str | os.PathLike):
        raise UsageError('The file needs a name, such as name="report.pdf".')
    return plain_name(path_text(named) if given is None else os.fspath(named))


def checked_id(given: object) -> str:
    if not isinstance(given, str) or not given.strip() or not is_one_line(given):
        raise UsageError(f"An id must be text on one line, not {given!r}.")
    if len(given.encode()) > LONGEST_ID:
        raise UsageError(f"An id can have at most {LONGEST_ID} bytes.")
    if _SERVERS_OWN.fullmatch(given):
        raise UsageError(f"An id cannot begin with {given.partition(':')[0]}:, which stores use themselves.")
    return given


@contextmanager
def opened(content: Content, name: str | None) -> Iterator[tuple[Item, Snapshot]]:
    """For reading with no store. Namesakes get different ids, and so do their chunks."""
    if name is None and isinstance(content, str | os.PathLike):
        yield (item := lone_item(content)), open_file(item.path, item.file)
        return
    with spooled(content, name := file_name(content, name)) as snapshot:
        doc_id = digest(name, snapshot.content_hash)
        yield Item(doc_id, DEFAULT_SOURCE, name, ADDED + doc_id), snapshot


@contextmanager
def spooled(content: Content, name: str, within: Path | None = None) -> Iterator[Snapshot]:
    """The content as a file in a private folder, which lasts as long as the block. Raises ReadError."""
    with temporary_folder(within) as folder:
        snapshot = spool(content, name, Path(folder))
        if isinstance(content, str | os.PathLike):
            found = sheets_beside(os.fspath(content), name)
            snapshot = snapshot._replace(
                content_hash=found.content_hash(snapshot.content_hash), sheets=found.files
            )
        yield snapshot


def spool(content: Content, name: str, folder: Path) -> Snapshot:
    # Readers tell a text's format by its extension, and a title by its likeness to the stem.
    path = folder / disk_name(name)
    hashed, limit = hashlib.sha256(), size_limit(path.suffix)
    path.touch(0o600, exist_ok=False)
    with path.open("wb") as file:
        for piece in _pieces(content, limit):
            limits.require_within(file.tell() + len(piece), limit)
            hashed.update(piece)
            file.write(piece)
        size = file.tell()
    return Snapshot(str(path), "", hashed.hexdigest(), size, datetime.now(UTC).isoformat("T", "seconds"), {})


def _pieces(content: Content, limit: int) -> Iterator[bytes]:
    """Where the size is known, too much is refused unread."""
    if isinstance(content, bytes | bytearray | memoryview):
        limits.require_within(memoryview(content).nbytes, limit)
        content = io.BytesIO(content)
    try:
        with ExitStack() as stack:
            if isinstance(content, str | os.PathLike):
                limits.require_regular_file(Path(content))
                content = stack.enter_context(Path(content).open("rb"))
            if not hasattr(content, "read"):
                raise UsageError(f"Give bytes, a binary stream or a path, not {type(content).__name__}.")
            if getattr(content, "closed", False):
                raise UsageError("The stream is closed.")
            if isinstance(content, io.TextIOBase):
                raise UsageError('The stream gives text. Open it in binary mode, as with "rb".')
            if isinstance(raw := getattr(content, "raw", content), io.FileIO) and raw.seekable():
                limits.require_within(os.fstat(raw.fileno()).st_size - raw.tell(), limit)
            while (piece := content.read(limits.PIECE_BYTES)) != b"":
                if not isinstance(piece, bytes | bytearray):
                    raise UsageError(f"The stream's read must give bytes, not {type(piece).__name__}.")
                yield piece
    except OSError as error:
        raise ReadError(f"unreadable: {os_cause(error)}") from error
