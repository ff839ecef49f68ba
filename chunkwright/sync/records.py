"""The record that a store keeps of each document, for each way that reading it can end."""

from collections.abc import Sequence
from dataclasses import replace

from chunkwright.chunking import own_title
from chunkwright.chunking.identity import name_title
from chunkwright.model.chunk import Chunk, digest
from chunkwright.model.document import inner_id
from chunkwright.model.paths import path_text
from chunkwright.model.record import DocumentRecord, Reading
from chunkwright.model.report import reading_status
from chunkwright.sources.protocol import Item
from chunkwright.sync.nesting import inner_stamps, nest_request
from chunkwright.sync.parsing import Parsed
from chunkwright.sync.planning import Change, Planner


def blank_record(item: Item) -> DocumentRecord:
    return DocumentRecord(doc_id=item.doc_id, source=item.source, file=item.file, path=path_text(item.path))


def parsed_record(item: Item, parsed: Parsed, reading: Reading, transformed: bool) -> DocumentRecord:
    document = parsed.document
    return replace(
        blank_record(item),
        title=own_title(document),
        titled=bool(own_title(document)),
        name_matters=document.name_matters,
        hidden_cells=document.hidden_cells,
        file_type=document.file_type,
        dated=document.is_dated,
        page_count=document.page_count,
        unread=document.unread,
        set_aside=document.set_aside,
        account=parsed.account,
        page_decisions=document.page_decisions,
        reading=reading,
        inner=document.inner,
        transformed=transformed,
    )


def current_record(change: Change, read: DocumentRecord, planner: Planner) -> DocumentRecord:
    """`read` is of the same content, though it may be another file's, or have failed in between."""
    item, snapshot = change.item, change.snapshot
    status, cause = reading_status(read.unread)
    record = replace(
        read,
        doc_id=item.doc_id,
        source=item.source,
        file=item.file,
        path=path_text(item.path),
        title=read.title if read.titled else name_title(change.origin),
        content_hash=snapshot.content_hash,
        file_size=snapshot.size,
        modified=snapshot.modified,
        stamp=snapshot.stamp,
        kept_in="" if read.transformed else snapshot.kept_in,
        meta=change.meta,
        updates=change.updates,
        asked_title=change.title,
        given_title=change.origin.title,
        chunk_meta=change.origin.meta,
        chunking=planner.chunking,
        # With none, each run asks whether there is now an engine to check a hidden layer.
        request="" if any(page.is_unchecked for page in read.page_decisions) else planner.request,
        status=status,
        cause=cause,
        stale=False,
        fatal="",
        dropped=tuple(sorted(change.former - {inner_id(item.doc_id, file) for file in read.inner})),
    )
    return (
        replace(record, request=nest_request(record.request, inner_stamps(record))) if read.inner else record
    )


def with_chunks(record: DocumentRecord, chunks: Sequence[Chunk]) -> DocumentRecord:
    bare = digest(record.content_hash, record.chunk_meta) if record.inner else record.content_hash[:24]
    revision = chunks[0].revision if chunks else bare
    return replace(record, revision=revision, chunk_count=len(chunks))


def failed_record(last: DocumentRecord, cause: str, fatal: str) -> DocumentRecord:
    return replace(last, status="failed", cause=cause, stale=last.chunk_count > 0, fatal=fatal)
