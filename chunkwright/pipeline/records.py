"""The record that a store keeps of each document, for each way that reading it can end."""

from dataclasses import replace

from chunkwright.chunking import document_title
from chunkwright.model.account import Account
from chunkwright.model.record import DocumentRecord
from chunkwright.pipeline.identity import SourceFile
from chunkwright.pipeline.metadata import Meta
from chunkwright.pipeline.recognition import recognition_of
from chunkwright.pipeline.report import reading_status
from chunkwright.pipeline.revisions import Parsed, ParseJob, Revision
from chunkwright.pipeline.walk import path_text


def blank_record(file: SourceFile, meta: Meta) -> DocumentRecord:
    """`meta` is what the caller gave. A sidecar's fields are read afresh, and go on the chunks alone."""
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
        meta=meta,
    )


def parsed_record(blank: DocumentRecord, job: ParseJob, parsed: Parsed) -> DocumentRecord:
    revision = job.revision
    document, origin = parsed.document, revision.origin
    status, cause = reading_status(document.unread)
    return replace(
        blank,
        revision=origin.revision,
        content_hash=revision.content_hash,
        status=status,
        cause=cause,
        title=document_title(document, origin.file),
        file_type=document.file_type,
        file_size=origin.file_size,
        modified=origin.modified,
        page_count=document.page_count,
        chunk_count=len(parsed.chunks),
        unread=document.unread,
        set_aside=document.set_aside,
        account=parsed.account,
        page_decisions=document.page_decisions,
        recognition=recognition_of(parsed, job.options),
    )


def failed_record(last: DocumentRecord, cause: str) -> DocumentRecord:
    return replace(last, status="failed", cause=cause, stale=last.chunk_count > 0)


def confirmed_record(last: DocumentRecord, blank: DocumentRecord, revision: Revision) -> DocumentRecord:
    """The file is what its chunks were made from, though it may have moved or failed in between."""
    status, cause = reading_status(last.unread)
    return replace(
        last,
        path=blank.path,
        meta=blank.meta,
        modified=revision.origin.modified,
        status=status,
        cause=cause,
        stale=False,
    )
