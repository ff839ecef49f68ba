"""One revision of one file: what makes it new, and how it is parsed into chunks."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from chunkwright.chunking import chunk_document
from chunkwright.embedding.tokens import token_counter
from chunkwright.ingest import read_document
from chunkwright.ingest.options import ReadOptions
from chunkwright.ingest.pictures import save_pictures
from chunkwright.model.account import Account, without_private_text
from chunkwright.model.chunk import Chunk, Origin
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.record import DocumentRecord, StoreSettings
from chunkwright.model.sharing import Share
from chunkwright.pipeline.identity import SourceFile, digest
from chunkwright.pipeline.metadata import Meta, sidecar_meta
from chunkwright.pipeline.reading import require_regular_file
from chunkwright.pipeline.stamps import outlast_tick, stamp_of
from chunkwright.pipeline.walk import os_cause
from chunkwright.version import __version__

_EPOCH = datetime.fromtimestamp(0, UTC)
_LATEST = 253_402_300_799  # the end of the year 9999; a damaged file system can claim any time


class Sighting(NamedTuple):
    """A file as it was at one moment."""

    path: str  # where this machine reads it
    stamp: str
    content_hash: str
    size: int
    modified: str
    sidecar: Meta
    title: str = ""  # for a document with none of its own, where `file` would give a poor one
    fetched: bool = False  # it is this run's own copy, which nothing changes

    def is_current(self) -> bool:
        return self.fetched or stamp_of(self.path) == self.stamp


class ParseJob(NamedTuple):
    path: Path
    origin: Origin
    options: ReadOptions
    settings: StoreSettings
    tokenizer_file: Path | None
    picture_root: Path | None


class Parsed(NamedTuple):
    document: Document  # without its blocks, which the chunks now hold
    chunks: list[Chunk]
    account: Account
    pictures: int
    pictures_read: int
    seconds: float


def sight(path: str, stored: DocumentRecord | None = None) -> Sighting:
    """The file is hashed only if its stamp is not the stored one."""
    file, stamp = Path(path), stamp_of(path)
    known = stored.content_hash if stored and stamp and stored.stamp == stamp else None
    hashed = known or content_hash(path, stamp)
    try:
        facts = file.stat()
    except OSError as error:
        raise ReadError(os_cause(error)) from error
    modified = _EPOCH + timedelta(seconds=min(max(0, int(facts.st_mtime)), _LATEST))
    return Sighting(path, stamp, hashed, facts.st_size, modified.isoformat(), sidecar_meta(file))


def content_hash(path: str, stamp: str) -> str:
    require_regular_file(file := Path(path))
    outlast_tick(stamp)
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise ReadError(os_cause(error)) from error


def recipe_of(settings: StoreSettings) -> str:
    """All that shapes the chunks but OCR, which `recognition.py` weighs."""
    cutting = (settings.tokenizer, settings.max_tokens, settings.overlap, settings.comments)
    return digest(__version__, settings.tables, cutting)


def origin_of(file: SourceFile, seen: Sighting, meta: Meta, recipe: str) -> Origin:
    meta = meta | seen.sidecar
    revision = digest(seen.content_hash, meta, recipe)
    return Origin(file.doc_id, revision, file.source, file.file, seen.size, seen.modified, meta)


def parse(job: ParseJob, share: Share) -> Parsed:
    began = monotonic()
    document = read_document(job.path, job.options, share)
    if job.picture_root:
        save_pictures(document, job.path, job.options, job.picture_root / job.origin.doc_id)
    chunks, account = chunk_document(
        document,
        job.origin,
        count_tokens=partial(_count_tokens, job.tokenizer_file),
        max_tokens=job.settings.max_tokens,
        overlap=job.settings.overlap,
        comments=job.settings.comments,
        share=share,
    )
    pictures = [block for block in document.blocks if block.image]
    read = sum(block.ocr is not None for block in pictures)
    set_aside = tuple(
        without_private_text(aside)
        for aside in document.set_aside
        if aside.reason != "comment" or not job.settings.comments
    )
    outline = replace(document, blocks=(), set_aside=set_aside)
    return Parsed(outline, chunks, account, len(pictures), read, monotonic() - began)


def _count_tokens(tokenizer_file: Path | None, text: str) -> int:
    """Sent to another process, this names the tokenizer and does not carry it."""
    return token_counter(tokenizer_file)(text)
