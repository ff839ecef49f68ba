"""`read` and `split`, and `convert` and `chunk`, which add a destination. None of them needs a store.

Start-up time matters here, so each imports only what it uses.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TextIO

from chunkwright.api.keywords import check_title, local_workers, takes
from chunkwright.ingest.nests import ReadJob, read_whole_nest
from chunkwright.ingest.reading import check_installed
from chunkwright.model.chunk import Chunk
from chunkwright.model.declaration import Request
from chunkwright.model.document import Document
from chunkwright.model.errors import UsageError
from chunkwright.model.options import CHUNK, CONVERT, READ, SPLIT, LabelOptions, ReadOptions
from chunkwright.model.parts import Embedder
from chunkwright.model.paths import PathLike, made_folder
from chunkwright.model.report import Observer, Report
from chunkwright.sources.folder.walk import own_folders, walk
from chunkwright.sources.given import Content, opened

if TYPE_CHECKING:
    from chunkwright.embedding.names import Model


@takes(READ)
def read(path: Content, *, name: str | None = None, **options: Any) -> Document:
    """One file as a person would read it. Raises `ReadError`; a partly read one lists its `unread` pages.

    In place of a path it takes bytes or a binary stream, with the file's `name`.
    The files inside it are its `inner`, each with a `document`, or else a `cause` that `unread` repeats.
    It is read in this process, unless you give `jobs` or a limit.
    """
    from chunkwright.chunking import own_title

    request = Request(READ, options)
    reading, running = check_installed(request.of(ReadOptions)), {"jobs": request.given.get("jobs", 1)}
    with opened(path, name) as (item, snapshot), local_workers(request.changed(**running)) as workers:
        origin = snapshot.origin(item, {}, request.of(LabelOptions).title)
        reading = replace(reading, sheets=snapshot.sheets)
        return read_whole_nest(ReadJob(Path(snapshot.path), reading, origin), own_title, workers)


@takes(SPLIT)
def split(document: Document, *, model: str | None = None, **options: Any) -> list[Chunk]:
    """A document's chunks in reading order, then its inner documents'. `model` lends its tokenizer."""
    from chunkwright.chunking.comments import with_comments
    from chunkwright.sync.own_parts import OwnParts
    from chunkwright.sync.settings import resolve_settings

    if not isinstance(document, Document):
        raise UsageError(f"split takes the Document that read returns, not {type(document).__name__}.")
    request = Request(SPLIT, options)
    settings = resolve_settings(None, model, request)
    return OwnParts(request, settings).split(
        document,
        lambda each: with_comments(each, wanted=settings.comments) if "comments" in request.given else each,
    )


@takes(CONVERT)
def convert(
    *paths: PathLike, out: PathLike, overlay: bool = False, observer: Observer | None = None, **options: Any
) -> Report:
    """Write `NAME.md` under `out` for each file, keeping the subfolders of a folder.

    With `overlay`, a PDF also gets a folder `NAME.overlay` of pages with their blocks drawn on.
    """
    from chunkwright.transfer.converting import convert_files

    request = Request(CONVERT, options)
    reading = check_installed(request.of(ReadOptions))
    found = walk(paths, own_folders(out, reading.images))
    with local_workers(request) as workers:
        return convert_files(found, made_folder(out), reading, overlay, workers, observer or Observer())


@takes(CHUNK)
def chunk(
    *paths: PathLike,
    model: str | None = None,
    observer: Observer | None = None,
    sink: Callable[[list[Chunk]], object] | None = None,
    out: PathLike | TextIO | None = None,
    format: Literal["jsonl", "parquet"] | None = None,
    vectors: bool = False,
    embedder: Embedder | None = None,
    **options: Any,
) -> tuple[list[Chunk], Report]:
    """The chunks of every file in reading order, and the report that says which files failed.

    A `sink` is handed each file's chunks in turn. With `out` they are written there, and with their
    `vectors` if you ask or give an `embedder`. Either way they are then not kept.
    """
    from chunkwright.sync.own_parts import OwnParts
    from chunkwright.sync.settings import resolve_settings
    from chunkwright.transfer.chunk_file import row_writer, write_chunks
    from chunkwright.transfer.chunking import chunk_files

    if out is None and (format or vectors or embedder is not None):
        raise UsageError("format, vectors and embedder need `out`. For vectors in memory, call embed.")
    wanted: Model | None = model
    if embedder is not None:
        from chunkwright.embedding.objects import chosen_model

        wanted, vectors = chosen_model(model, embedder), True
    request = Request(CHUNK, options)
    check_title(request, paths)
    settings, reading = resolve_settings(None, wanted, request), check_installed(request.of(ReadOptions))
    found, kept = walk(paths, own_folders(reading.images)), list[Chunk]()
    loaded = None
    if vectors:
        from chunkwright.embedding.embedder import load_embedder

        loaded = load_embedder(settings.model, wanted)
        loaded.check_budget(settings.max_tokens)

    def deliver(chunks: list[Chunk]) -> str | None:
        if sink:
            sink(chunks)
        elif not write:
            kept.extend(chunks)
        return write_chunks(write, loaded, chunks) if write else None

    made_by = settings.model if vectors else None
    writer = nullcontext() if out is None else row_writer(out, format, found.files, made_by)
    with writer as write, local_workers(request) as workers:
        labels, observer = request.of(LabelOptions), observer or Observer()
        return kept, chunk_files(
            found, labels, reading, settings, OwnParts(request, settings), deliver, workers, observer
        )
