"""Small documents for the tests of stores and search."""

from dataclasses import replace
from hashlib import sha256

import numpy as np

from chunkwright.model.account import Account
from chunkwright.model.chunk import Chunk
from chunkwright.model.record import DocumentRecord, StoreSettings, Summary
from chunkwright.store import Filters, Written

SETTINGS = StoreSettings(model="test/model", dimensions=3, tokenizer="chars", max_tokens=400, overlap=0)


def document(file, texts, revision="r1", **chunk_fields):
    doc_id = sha256(ascii(file).encode()).hexdigest()[:16]
    shared = {"doc_id": doc_id, "revision": revision, "source": "cases", "file": file, "title": ""}
    shared |= {"file_type": "pdf", "file_size": 1234, "modified": "2024-05-06T07:08:09+00:00", "meta": {}}
    shared["meta"] = chunk_fields.get("meta", {})
    plain = {"kind": "text", "section": (), "pages": (), "anchor": None, "boxes": (), "images": ()}
    plain |= {"layout": "single-column", "table": None, "ocr": None, "tokens": 7}
    chunks = [
        replace(Chunk(id=f"{doc_id}-{revision}-{n}", ordinal=n, text=text, **shared, **plain), **chunk_fields)
        for n, text in enumerate(texts)
    ]
    health = {"status": "ok", "cause": None, "stale": False, "unread": (), "set_aside": ()}
    counts = {"page_count": 1, "chunk_count": len(chunks), "vector_count": 0}
    counts["chunk_meta"] = shared["meta"]
    counts["account"] = Account(12, 9, {"footer": 3})
    return DocumentRecord(path=f"cases/{file}", content_hash=revision, **shared, **health, **counts), chunks


def keyed(vectors):
    rows = [] if vectors is None else np.array(vectors, np.float32)
    return {ordinal: (f"key{ordinal}", row) for ordinal, row in enumerate(rows)}


def put(store, file, texts, vectors=None, **fields):
    record, chunks = document(file, texts, **fields)
    if vectors is not None:
        vectors = np.array(vectors, np.float32)
        store.configure(replace(SETTINGS, dimensions=vectors.shape[1]))
    store.write([Written(record, chunks, keyed(vectors))])
    return replace(record, vector_count=len(keyed(vectors))), chunks


def summaries_match_records(store):
    expected = [
        Summary._make(getattr(record, name) for name in Summary._fields) for record in store.records()
    ]
    return sorted(store.summaries()) == sorted(expected)


def by_keyword(store, query, k=20, **filters):
    return [found.chunk.text for found in store.rank(query, None, k, Filters(**filters)).keyword]


def by_vector(store, vector, k=20, **filters):
    return [
        found.chunk.text
        for found in store.rank(None, np.array(vector, np.float32), k, Filters(**filters)).vector
    ]
