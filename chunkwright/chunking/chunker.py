"""From a document to its chunk records."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from pathlib import PurePosixPath
from typing import NamedTuple, get_args

from chunkwright.chunking.budget import Budget, TokenCounter
from chunkwright.chunking.comments import comment_sections
from chunkwright.chunking.images import caption_images, is_bare_image, place_images
from chunkwright.chunking.passage import Passage, Placed, Section
from chunkwright.chunking.prose import prose_passages
from chunkwright.chunking.sections import split_sections
from chunkwright.chunking.tables import table_passages
from chunkwright.model.account import Account, characters_by_reason, count_characters
from chunkwright.model.chunk import Chunk, Origin
from chunkwright.model.document import ColumnLayout, Document
from chunkwright.model.errors import UsageError
from chunkwright.model.sharing import Share, alone

_LAYOUTS: tuple[ColumnLayout, ...] = get_args(ColumnLayout)
# Paragraphs and table cells enough to be worth sending to another process.
_BATCH_SIZE = 200


class Chunked(NamedTuple):
    chunks: list[Chunk]
    account: Account


def chunk_document(
    document: Document,
    origin: Origin,
    *,
    count_tokens: TokenCounter,
    max_tokens: int,
    overlap: int,
    comments: bool = False,
    share: Share = alone,
) -> Chunked:
    if not 0 <= overlap < max_tokens:
        raise UsageError(f"The overlap ({overlap}) must be from 0 to below the token budget ({max_tokens}).")
    title = own_title(document)
    blocks = caption_images(document.blocks)
    sections = split_sections(blocks, document.title)
    cut = partial(_cut_sections, title, count_tokens, max_tokens, overlap)
    by_section = list(zip(sections, chain(*share(cut, _batches(sections))), strict=True))
    passages = [(section, passage) for section, own in by_section for passage in own]
    placeholders = place_images(sections, passages)
    set_aside = document.set_aside
    if comments:
        remarks = [aside for aside in set_aside if aside.reason == "comment"]
        set_aside = tuple(aside for aside in set_aside if aside.reason != "comment")
        for section in comment_sections(remarks, blocks, sections):
            budget = Budget(title, section.path, count_tokens, max_tokens)
            passages += (
                (section, part) for part in prose_passages(section.blocks, budget, overlap, "comment")
            )
        placeholders += [()] * (len(passages) - len(placeholders))
    headings = (heading for section, own in by_section if own for heading in section.new_headings)
    in_chunks = count_characters(*headings) + sum(passage.characters for _, passage in passages)
    chunks = [
        Chunk(
            id=_chunk_id(origin, ordinal, passage.text),
            doc_id=origin.doc_id,
            revision=origin.revision,
            ordinal=ordinal,
            source=origin.source,
            file=origin.file,
            title=title or name_title(origin.file),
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
            author=" ".join(document.author.split()),
        )
        for ordinal, ((section, passage), images) in enumerate(zip(passages, placeholders, strict=True))
    ]
    account = Account(document.characters_read, in_chunks, characters_by_reason(set_aside))
    return Chunked(chunks, account)


def own_title(document: Document) -> str:
    return " ".join(document.title.split())


def name_title(file: str) -> str:
    return PurePosixPath(file).stem


def relabelled(chunk: Chunk, origin: Origin, title: str) -> Chunk:
    """The chunk as it would be cut from the same content in another file."""
    shared = {name: getattr(origin, name) for name in Origin.__slots__}
    return replace(chunk, id=_chunk_id(origin, chunk.ordinal, chunk.text), title=title, **shared)


def _batches(sections: Sequence[Section]) -> list[list[Section]]:
    batches: list[list[Section]] = []
    size = _BATCH_SIZE
    for section in sections:
        if size >= _BATCH_SIZE:
            batches.append([])
            size = 0
        batches[-1].append(section)
        size += sum(len(block.table.cells) if block.table else 1 for _, block in section.blocks)
    return batches


def _cut_sections(
    title: str, count_tokens: TokenCounter, max_tokens: int, overlap: int, sections: Sequence[Section]
) -> list[list[Passage]]:
    return [
        list(_passages(section.blocks, Budget(title, section.path, count_tokens, max_tokens), overlap))
        for section in sections
    ]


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
