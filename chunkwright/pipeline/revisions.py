"""One revision of one file: what makes it new, and how it is parsed into chunks."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from chunkwright.chunking import chunk_document
from chunkwright.embedding.tokens import token_counter
from chunkwright.ingest import read_document
from chunkwright.ingest.options import ReadOptions
from chunkwright.ingest.pictures import save_pictures
from chunkwright.model.account import Account
from chunkwright.model.chunk import Chunk, Origin
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.record import StoreSettings
from chunkwright.model.sharing import Share
from chunkwright.pipeline.identity import SourceFile, digest
from chunkwright.pipeline.metadata import Meta, sidecar_meta
from chunkwright.pipeline.reading import require_regular_file
from chunkwright.pipeline.walk import os_cause
from chunkwright.version import __version__


class Revision(NamedTuple):
    path: Path
    content_hash: str
    origin: Origin


class ParseJob(NamedTuple):
    revision: Revision
    options: ReadOptions
    settings: StoreSettings
    tokenizer_file: Path | None
    picture_root: Path | None

    @property
    def path(self) -> Path:
        return self.revision.path


class Parsed(NamedTuple):
    document: Document  # without its blocks, which the chunks now hold
    chunks: list[Chunk]
    account: Account
    pictures: int
    pictures_read: int


def current_revision(file: SourceFile, meta: Meta, settings: StoreSettings, options: ReadOptions) -> Revision:
    """Its name covers all that shapes the chunks but OCR, which `recognition.py` weighs."""
    require_regular_file(file.path)
    try:
        facts = file.path.stat()
        with file.path.open("rb") as content:
            content_hash = hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise ReadError(os_cause(error)) from error
    meta = meta | sidecar_meta(file.path)
    shaping = (__version__, settings.tokenizer, settings.max_tokens, settings.overlap, options.tables)
    name = digest(content_hash, meta, shaping, settings.comments)
    modified = datetime.fromtimestamp(facts.st_mtime, UTC).isoformat(timespec="seconds")
    origin = Origin(file.doc_id, name, file.source, file.file, facts.st_size, modified, meta)
    return Revision(file.path, content_hash, origin)


def parse(job: ParseJob, share: Share) -> Parsed:
    document = read_document(job.path, job.options, share)
    if job.picture_root:
        save_pictures(document, job.path, job.options, job.picture_root / job.revision.origin.doc_id)
    chunks, account = chunk_document(
        document,
        job.revision.origin,
        count_tokens=partial(_count_tokens, job.tokenizer_file),
        max_tokens=job.settings.max_tokens,
        overlap=job.settings.overlap,
        comments=job.settings.comments,
        share=share,
    )
    pictures = [block for block in document.blocks if block.image]
    read = sum(block.ocr is not None for block in pictures)
    set_aside = tuple(
        aside for aside in document.set_aside if aside.reason != "comment" or not job.settings.comments
    )
    return Parsed(replace(document, blocks=(), set_aside=set_aside), chunks, account, len(pictures), read)


def _count_tokens(tokenizer_file: Path | None, text: str) -> int:
    """Sent to another process, this names the tokenizer and does not carry it."""
    return token_counter(tokenizer_file)(text)
