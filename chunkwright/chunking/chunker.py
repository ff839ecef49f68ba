"""From a document to its chunk records."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePosixPath
from typing import get_args

from chunkwright.chunking.budget import Budget, TokenCounter
from chunkwright.chunking.images import caption_images, is_bare_image, place_images
from chunkwright.chunking.passage import Passage, Placed
from chunkwright.chunking.prose import prose_passages
from chunkwright.chunking.sections import split_sections
from chunkwright.chunking.tables import table_passages
from chunkwright.model.chunk import Chunk, Origin
from chunkwright.model.document import ColumnLayout, Document
from chunkwright.model.errors import UsageError

_LAYOUTS: tuple[ColumnLayout, ...] = get_args(ColumnLayout)


def chunk_document(
    document: Document, origin: Origin, *, count_tokens: TokenCounter, max_tokens: int, overlap: int
) -> list[Chunk]:
    if not 0 <= overlap < max_tokens:
        raise UsageError(f"The overlap ({overlap}) must be from 0 to below the token budget ({max_tokens}).")
    title = document_title(document, origin.file)
    sections = split_sections(caption_images(document.blocks), document.title)
    passages = [
        (section, passage)
        for section in sections
        for passage in _passages(
            section.blocks, Budget(title, section.path, count_tokens, max_tokens), overlap
        )
    ]
    return [
        Chunk(
            id=_chunk_id(origin, ordinal, passage.text),
            doc_id=origin.doc_id,
            revision=origin.revision,
            ordinal=ordinal,
            source=origin.source,
            file=origin.file,
            title=title,
            kind=passage.kind,
            text=passage.text,
            section=section.path,
            pages=passage.pages,
            anchor=_anchor(passage),
            boxes=passage.boxes,
            layout=max((block.layout for _, block in passage.blocks), key=_LAYOUTS.index),
            images=images,
            table=passage.table,
            ocr=min((block.ocr for _, block in passage.blocks if block.ocr is not None), default=None),
            tokens=passage.tokens,
            file_type=document.file_type,
            file_size=origin.file_size,
            modified=origin.modified,
            meta=origin.meta,
        )
        for ordinal, ((section, passage), images) in enumerate(
            zip(passages, place_images(sections, passages), strict=True)
        )
    ]


def document_title(document: Document, file: str) -> str:
    return " ".join(document.title.split()) or PurePosixPath(file).stem


def _passages(blocks: Sequence[Placed], budget: Budget, overlap: int) -> Iterator[Passage]:
    readable = (placed for placed in blocks if not is_bare_image(placed.block))
    for stand_alone, run in groupby(readable, key=lambda placed: placed.block.kind in ("table", "image")):
        if not stand_alone:
            yield from prose_passages(list(run), budget, overlap)
            continue
        for placed in run:
            if placed.block.kind == "table":
                yield from table_passages(placed, budget)
            else:
                yield from prose_passages([placed], budget, overlap, kind="image")


def _chunk_id(origin: Origin, ordinal: int, text: str) -> str:
    identity = "\0".join((origin.doc_id, origin.revision, str(ordinal), text))
    return hashlib.sha256(identity.encode(errors="surrogatepass")).hexdigest()[:24]


def _anchor(passage: Passage) -> str | None:
    anchors = [block.anchor for _, block in passage.blocks if block.anchor]
    if not anchors:
        return None
    first, last = anchors[0], anchors[-1]
    if first == last:
        return first
    noun, _, number = last.rpartition(" ")
    return f"{first}–{number}" if first.rpartition(" ")[0] == noun else f"{first} – {last}"
