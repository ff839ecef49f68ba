"""Cuts a store's documents again from the copies that it keeps of them, with no file and no OCR."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from chunkwright.chunking import name_title, own_title
from chunkwright.embedding.names import Model
from chunkwright.embedding.tokens import locate_tokenizer
from chunkwright.ingest.reading import read_files
from chunkwright.model.declaration import Request
from chunkwright.model.options import OWN_STRATEGY, SyncOptions
from chunkwright.model.record import DocumentRecord, StoreSettings
from chunkwright.model.report import Observer, Outcome
from chunkwright.store import Store, Written
from chunkwright.store.batches import batched
from chunkwright.sync.copies import releasing_copies
from chunkwright.sync.own_parts import OwnParts
from chunkwright.sync.parsing import LazyJobs, Parsed, ParseJob, parse
from chunkwright.sync.planning import FILES_A_STEP
from chunkwright.sync.results import OVERTAKEN, Results
from chunkwright.sync.staleness import Wanted, chunking_digest, work_needed
from chunkwright.sync.vectors import Vectoriser
from chunkwright.sync.writing import Writer, configure
from chunkwright.workers.runner import Workers


def recut(
    store: Store,
    settings: StoreSettings,
    request: Request,
    model: Model | None,
    workers: Workers,
    observer: Observer,
) -> list[Outcome]:
    vectoriser, embeds = Vectoriser(store, settings, model, observer), request.of(SyncOptions).vectors
    results = Results(observer, vectoriser, embeds=embeds)
    chunking, tokenizer = chunking_digest(settings), locate_tokenizer(settings.tokenizer)
    held = [each for each in store.summaries() if each.content_hash]
    doc_ids = sorted(each.doc_id for each in held)
    writer, parts = Writer(store, observer), OwnParts(request, settings)

    def job(record: DocumentRecord) -> ParseJob:
        stored = store.document(record.doc_id, record.revision)
        return ParseJob(Path(record.path), record.origin, None, settings, tokenizer, stored)

    def tell(path: str, record: DocumentRecord | None) -> None:
        if record:
            results.stored(_as_sound(record), "updated")
        else:
            results.tell(Outcome.failure(path, OVERTAKEN))

    def write(last: DocumentRecord, parsed: Parsed) -> None:
        # What a run last asked of its file no longer describes it.
        record = replace(last, account=parsed.account, chunking=chunking, request="")
        if parsed.transformed:
            title, document = own_title(parsed.document), parsed.document
            record = replace(record, title=title or name_title(document.origin), titled=bool(title))
            record = replace(record, set_aside=document.set_aside, transformed=True, kept_in="")
        vectors = results.vectors_for(record, parsed.chunks)
        written = Written(record, parsed.chunks, vectors, document=parsed.compressed, replaces=last.revision)
        writer.write(written, partial(tell, last.path), inherits_ids=last.inherited_ids)

    def is_due(record: DocumentRecord) -> bool:
        return (
            bool(parts) or work_needed(record, Wanted(record.origin, None, chunking, vectors=False)) == "cut"
        )

    if settings.strategy == OWN_STRATEGY:  # refused before anything changes
        for record in filter(is_due, store.records(doc_ids)):
            parts.require_strategy(record.file)
    observer.started(len(doc_ids))
    configure(store, settings, vectoriser if embeds else None)
    with store.loading(len(doc_ids)), releasing_copies(store, held if parts.transform else ()):
        for step in batched(doc_ids, FILES_A_STEP):
            due = []
            for record in store.records(step):
                if is_due(record):
                    due.append(record)
                else:
                    results.stored(_as_sound(record), "unchanged")
            with closing(read_files(parse, LazyJobs(due, job), workers, observer)) as running:
                for index, begun in running:
                    if isinstance(result := parts.finished(begun), Parsed):
                        write(due[index], result)
                    else:
                        results.tell(Outcome.failure(due[index].path, result.cause))
        writer.flush()
        results.finish_embedding()
    return sorted(results.outcomes, key=lambda outcome: outcome.path)


def _as_sound(record: DocumentRecord) -> DocumentRecord:
    """For the report: a fault of its file is no fault of this run."""
    return replace(record, status="ok", cause=None)
