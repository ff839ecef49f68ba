"""The record that a store keeps of each document, for each way that reading it can end."""

from dataclasses import replace

from chunkwright.chunking import name_title, own_title
from chunkwright.model.account import Account
from chunkwright.model.record import DocumentRecord
from chunkwright.pipeline.identity import SourceFile
from chunkwright.pipeline.report import reading_status
from chunkwright.pipeline.revisions import Parsed
from chunkwright.pipeline.sync.planning import Change, Planner
from chunkwright.pipeline.sync.recognition import recognition_of
from chunkwright.pipeline.walk import path_text


def blank_record(file: SourceFile) -> DocumentRecord:
    return DocumentRecord(
        doc_id=file.doc_id,
        source=file.source,
        file=file.file,
        path=path_text(file.path),
        revision="",
        content_hash="",
        status="failed",
        cause=None,
        stale=False,
        title="",
        file_type="",
        file_size=0,
        modified="",
        page_count=0,
        chunk_count=0,
        vector_count=0,
        unread=(),
        set_aside=(),
        account=Account(),
        meta={},
    )


def parsed_record(change: Change, parsed: Parsed, planner: Planner) -> DocumentRecord:
    document = parsed.document
    read = replace(
        blank_record(change.file),
        title=own_title(document),
        titled=bool(own_title(document)),
        name_matters=document.name_matters,
        hidden_cells=document.hidden_cells,
        encoding=change.options.encoding,
        file_type=document.file_type,
        page_count=document.page_count,
        chunk_count=len(parsed.chunks),
        unread=document.unread,
        set_aside=document.set_aside,
        account=parsed.account,
        page_decisions=document.page_decisions,
        recognition=recognition_of(parsed, change.options),
    )
    return current_record(change, read, planner)


def current_record(change: Change, read: DocumentRecord, planner: Planner) -> DocumentRecord:
    """`read` is of the same content, though it may be another file's, or have failed in between."""
    file, seen = change.file, change.seen
    status, cause = reading_status(read.unread)
    return replace(
        read,
        doc_id=file.doc_id,
        source=file.source,
        file=file.file,
        path=path_text(file.path),
        title=read.title if read.titled else seen.title or name_title(file.file),
        revision=planner.origin(change).revision,
        content_hash=seen.content_hash,
        file_size=seen.size,
        modified=seen.modified,
        stamp=seen.stamp,
        meta=change.meta,
        recipe=planner.recipe,
        request=planner.asked_for,
        status=status,
        cause=cause,
        stale=False,
        fatal="",
    )


def failed_record(last: DocumentRecord, cause: str, fatal: str) -> DocumentRecord:
    return replace(last, status="failed", cause=cause, stale=last.chunk_count > 0, fatal=fatal)
