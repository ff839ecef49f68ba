"""A worker's job: read a file or take its stored document, and cut that into chunks."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from chunkwright.chunking import Chunked, chunk_document
from chunkwright.embedding.tokens import token_counter
from chunkwright.ingest.reading import read_file
from chunkwright.ingest.unpacking import Unpacking
from chunkwright.model.account import Account
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import Document, Origin, compressed, decompressed
from chunkwright.model.errors import ReadError
from chunkwright.model.options import OWN_STRATEGY, ChunkOptions, ReadOptions
from chunkwright.model.record import Reading
from chunkwright.model.sharing import Share, alone
from chunkwright.sync.staleness import pictures_folder, remembered
from chunkwright.version import READER_VERSION

Planned = TypeVar("Planned")


class ParseJob(NamedTuple):
    path: Path
    origin: Origin
    reading: ReadOptions | None  # None where there is no file to read
    chunking: ChunkOptions
    tokenizer_file: Path | None
    stored: bytes | None = None  # the document, which spares reading the file
    for_store: bool = True
    unpacking: Unpacking | None = None  # given with `reading`


class Parsed(NamedTuple):
    document: Document  # without its blocks, which the chunks now hold
    chunks: list[Chunk]
    account: Account
    compressed: bytes | None
    reading: Reading | None  # None where the stored document served
    text_hash: str  # the same for files that differ only in what was set aside; empty without text
    seconds: float
    transformed: bool = False


class LazyJobs(Sequence[ParseJob]):
    """Each is made only when a worker is ready for it."""

    def __init__(self, planned: Sequence[Planned], make: Callable[[Planned], ParseJob]) -> None:
        self._planned: Sequence[Any] = planned
        self._make: Callable[[Any], ParseJob] = make

    def __len__(self) -> int:
        return len(self._planned)

    def __getitem__(self, index: Any) -> Any:
        return self._make(self._planned[index])


def parse(job: ParseJob, share: Share) -> Parsed:
    began = monotonic()
    document, reading = _document(job, share)
    is_left = job.chunking.strategy == OWN_STRATEGY  # for the caller's process to cut
    chunks, account = (
        Chunked([], Account()) if is_left else _cut(document, job.chunking, job.tokenizer_file, share)
    )
    kept = (compressed(document) if reading else job.stored) if job.for_store else None
    text_hash = _text_hash(document) if (chunks or is_left) and job.for_store else ""
    return Parsed(without_blocks(document), chunks, account, kept, reading, text_hash, monotonic() - began)


def without_blocks(document: Document) -> Document:
    # Comments that were asked for are in chunks.
    set_aside = tuple(aside for aside in document.set_aside if aside.reason != "comment" or not aside.text)
    return replace(document, blocks=(), set_aside=set_aside)


def _cut(
    document: Document, options: ChunkOptions, tokenizer_file: Path | None, share: Share = alone
) -> Chunked:
    return chunk_document(document, options, partial(_count_tokens, tokenizer_file), share)


def _document(job: ParseJob, share: Share) -> tuple[Document, Reading | None]:
    if job.stored:
        with suppress(*[ReadError] if job.reading else []):
            return decompressed(job.stored, job.origin), None
    if not ((options := job.reading) and job.unpacking):
        raise ReadError("the store has only its chunks; ingest its file once more")
    pictures = options.images and str(pictures_folder(options.images, job.origin))
    document = read_file(job.path, replace(options, images=pictures), share, job.unpacking)
    document = document.with_origin(job.origin)
    images = [block for block in document.blocks if block.image]
    recognised = sum(block.ocr is not None for block in images)
    return document, Reading(READER_VERSION, remembered(options), "", len(images), recognised)


def _text_hash(document: Document) -> str:
    hashed = sha256(ascii((document.title, document.date)).encode())
    for block in document.blocks:
        cells = (cell.text for cell in block.table.cells) if block.table else ()
        hashed.update("\0".join((block.text, *cells, "")).encode(errors="surrogatepass"))
    return hashed.hexdigest()[:24]


def _count_tokens(tokenizer_file: Path | None, text: str) -> int:
    """Sent to another process, this names the tokenizer and does not carry it."""
    return token_counter(tokenizer_file)(text)
