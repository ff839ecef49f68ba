"""Changes a stored document's fields by hand. Its chunks keep their ids and their vectors."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from chunkwright.chunking.identity import revision_of
from chunkwright.model.chunk import Meta, digest
from chunkwright.model.errors import NotFoundError, StoreError
from chunkwright.model.fields import Updates, checked_name, named_values, standing_updates, with_updates
from chunkwright.model.options import checked_meta
from chunkwright.model.record import DocumentRecord
from chunkwright.store import Store, Written
from chunkwright.store.batches import read_whole
from chunkwright.sync.nesting import inner_records
from chunkwright.sync.records import with_chunks

MAX_ATTEMPTS = 20


def update_fields(store: Store, doc_id: str, fields: Mapping[str, object]) -> DocumentRecord:
    wanted = dict.fromkeys(map(checked_name, named_values(fields))) | checked_meta(fields)
    record = _update(store, doc_id, wanted, by_hand=True)
    for inner in inner_records(store, record):
        with suppress(NotFoundError):
            _update(store, inner.doc_id, wanted, by_hand=False)
    return record


def inherit_fields(store: Store, inner: DocumentRecord, fields: Meta) -> DocumentRecord | None:
    """Gives it just these. None if it has been removed."""
    with suppress(NotFoundError):
        wanted = dict.fromkeys(inner.fields) | with_updates(fields, standing_updates(inner.updates, fields))
        return _update(store, inner.doc_id, wanted, by_hand=False)
    return None


def _update(store: Store, doc_id: str, wanted: Mapping[str, Any], *, by_hand: bool) -> DocumentRecord:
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
        document = _updated(stored, changes, by_hand)
        if not store.write([document]):  # or else another writer came first
            return document.record
    raise StoreError(f"The document {doc_id} keeps changing in the store. Try again.")


def _updated(stored: Written, changes: Updates, by_hand: bool) -> Written:
    last, chunks = stored.record, stored.chunks
    meta = with_updates(last.fields, changes)
    others = {name: update for name, update in last.updates.items() if name not in changes}
    updates = others | changes if by_hand else others
    record = replace(last, meta=with_updates(last.meta, changes), chunk_meta=meta, updates=updates)
    if last.inner:  # so that the next run looks at them, should this one not get that far
        record = replace(record, request="")
    if chunks:
        ids, tokens = [chunk.id for chunk in chunks], [chunk.tokens for chunk in chunks]
        revision = revision_of(record.origin, record.title, ids, tokens)
        chunks = [replace(chunk, meta=meta, revision=revision) for chunk in chunks]
    if last.revision:
        record = with_chunks(record, chunks)
    return stored._replace(record=record, chunks=chunks, replaces=last.revision)
