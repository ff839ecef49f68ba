"""Changes a stored document's fields by hand. Its chunks keep their ids and their vectors."""

from collections.abc import Mapping
from dataclasses import replace

from chunkwright.chunking.identity import revision_of
from chunkwright.model.chunk import digest
from chunkwright.model.errors import NotFoundError, StoreError
from chunkwright.model.fields import Updates, checked_name, named_values, with_updates
from chunkwright.model.options import checked_meta
from chunkwright.model.record import DocumentRecord
from chunkwright.store import Store, Written
from chunkwright.store.batches import read_whole
from chunkwright.sync.records import with_chunks

MAX_ATTEMPTS = 20


def update_fields(store: Store, doc_id: str, fields: Mapping[str, object]) -> DocumentRecord:
    wanted = dict.fromkeys(map(checked_name, named_values(fields))) | checked_meta(fields)
    for _ in range(MAX_ATTEMPTS):
        record = next(store.records([doc_id]), None) if doc_id else None
        if record is None or (stored := read_whole(store, record)) is None:
            raise NotFoundError(f"The store has no document {doc_id}.")
        last = stored.record
        changes: Updates = {
            name: [last.updates[name][0] if name in last.updates else last.fields.get(name), value]
            for name, value in wanted.items()
            if digest(value) != digest(last.fields.get(name))
        }
        if not changes:
            return last
        document = _updated(stored, changes)
        if not store.write([document]):  # or else another writer came first
            return document.record
    raise StoreError(f"The document {doc_id} keeps changing in the store. Try again.")


def _updated(stored: Written, changes: Updates) -> Written:
    last, chunks = stored.record, stored.chunks
    meta = with_updates(last.fields, changes)
    record = replace(
        last, meta=with_updates(last.meta, changes), chunk_meta=meta, updates=last.updates | changes
    )
    if chunks:
        ids, tokens = [chunk.id for chunk in chunks], [chunk.tokens for chunk in chunks]
        revision = revision_of(record.origin, record.title, ids, tokens)
        chunks = [replace(chunk, meta=meta, revision=revision) for chunk in chunks]
        record = with_chunks(record, chunks)
    return stored._replace(record=record, chunks=chunks, replaces=last.revision)
