"""A short form of the conformance suite, for an empty store of any kind. Its steps run in order."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from chunkwright.checkup.findings import expect
from chunkwright.model.chunk import Chunk, Meta, digest
from chunkwright.model.record import DocumentRecord, StoreSettings
from chunkwright.model.where_syntax import required_where
from chunkwright.store import Filters, Store, Vectors, Written

CROWD = 300  # more chunks than a graph search looks at, so that a filter applied afterwards finds nothing
NEAREST = 10
LEAST_RECALL = 0.9  # a graph is approximate
MOST_SCORE_ERROR = 0.001
DEFAULT_DIMENSIONS = 384
_TEXTS = ("Deposits are refunded within a month.", "押金應當在三十日內退還。", "The lease ends in May.")
_QUERIES = {
    "refunding deposit": 0,
    "押金": 1,
    "还": 1,
    "三十日": 1,
    "应当": 1,
}  # and the text that each finds


class StoreTrial:
    """`count_chunks` tells how many the store holds, where that can be more than it shows."""

    def __init__(self, store: Store, settings: StoreSettings, count_chunks: Callable[[], int]) -> None:
        self._store, self._count_chunks = store, count_chunks
        self._settings = replace(settings, dimensions=settings.dimensions or DEFAULT_DIMENSIONS)
        rows = np.random.default_rng(0).normal(size=(CROWD + 1, self._settings.dimensions or 0))
        rows = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
        self._query, self._rows = rows[0], rows[1:]
        opposite = [-self._query] * len(_TEXTS)
        self._crowd = _written("crowd", [f"Row {n}" for n in range(CROWD)], list(self._rows), {"year": 2020})
        self._lease = _written("lease", _TEXTS, opposite, {"year": 2024, "tenant": "a"})

    def write(self) -> str:
        self._store.configure(self._settings)
        documents = [self._crowd, self._lease, _written("notice", ["Superseded wording"] * 2, [], {})]
        with self._store.loading(len(documents)):
            self._store.write(documents)
        for each in documents:
            is_same = self._store.chunks(each.record.doc_id) == each.chunks
            expect(is_same, "Chunks that were just written came back changed, or not at all.")
        return f"{sum(len(each.chunks) for each in documents)} chunks came back as they were written."

    def replace(self) -> str:
        notice = _written("notice", ["Current wording"], [], {})
        self._store.write([notice])
        expect(self._store.chunks(notice.record.doc_id) == notice.chunks, "The new revision is not shown.")
        expect(self._count_chunks() == CROWD + len(_TEXTS) + 1, "The old revision's chunks are still stored.")
        return "Only the new revision is left."

    def keyword(self) -> str:
        expect(self._found("lease ends")[:1] == [_TEXTS[2]], "The chunk with all the words is not first.")
        expect(not self._found("nowhere AND (*"), "Words that no chunk has found something.")
        return "The best match comes first."

    def vector(self) -> str:
        stored = self._store.vectors(self._crowd.record.doc_id)
        is_same = len(stored) == CROWD and all(
            np.allclose(vector, self._rows[at], atol=MOST_SCORE_ERROR) for at, (_, vector) in stored.items()
        )
        expect(is_same, "Vectors came back changed, or not at all.")
        cosines = self._rows @ self._query
        exact = {self._crowd.chunks[at].id: cosines[at] for at in np.argsort(-cosines)[:NEAREST]}
        hits = self._store.rank(None, self._query, NEAREST, Filters()).vector
        errors = [abs(hit.score - exact[hit.chunk.id]) for hit in hits if hit.chunk.id in exact]
        found = f"{len(errors)} of an exact scan's best {NEAREST} found, in {len(self._query)} dimensions."
        expect(len(errors) >= LEAST_RECALL * NEAREST, f"Only {found}")
        expect(max(errors) <= MOST_SCORE_ERROR, f"Scores are up to {max(errors):.3f} off the cosine.")
        return found

    def filters(self) -> str:
        lease = {chunk.id for chunk in self._lease.chunks}
        for name, filters, passing in (
            ("a field's value", Filters(meta={"tenant": "a"}), lease),
            ("a range", Filters(where=required_where({"year": {"gte": 2023}})), lease),
            ("a file", Filters(files=(self._lease.record.file,)), lease),
            ("an empty list", Filters(files=()), set()),
        ):
            ranked = self._store.rank("row lease", self._query, NEAREST, filters)
            by_keyword, by_vector = ({hit.chunk.id for hit in hits} for hits in ranked)
            expect(by_keyword | by_vector <= passing, f"A filter by {name} let other chunks through.")
            is_whole = by_vector == passing and bool(by_keyword) == bool(passing)
            expect(is_whole, f"A filter by {name} lost chunks that pass it.")
        return "They pass just the right chunks, before the best are chosen."

    def analyzer(self) -> str:
        missed = [query for query, at in _QUERIES.items() if self._found(query)[:1] != [_TEXTS[at]]]
        expect(not missed, f"These did not find their text: {', '.join(missed)}.")
        return f"Word forms, and Chinese in both scripts, are found ({self._settings.analyzer})."

    def delete(self) -> str:
        self._store.remove(*(summary.doc_id for summary in self._store.summaries()))
        is_empty = not (self._store.summaries() or self._found("lease") or self._count_chunks())
        expect(is_empty, "Removed documents are still stored.")
        return "Removed documents leave no chunk."

    def _found(self, query: str) -> list[str]:
        return [hit.chunk.text for hit in self._store.rank(query, None, NEAREST, Filters()).keyword]


# Those that follow `write`.
STEPS = (
    StoreTrial.replace,
    StoreTrial.keyword,
    StoreTrial.vector,
    StoreTrial.filters,
    StoreTrial.analyzer,
    StoreTrial.delete,
)


def _written(name: str, texts: Sequence[str], vectors: Sequence[Vectors], meta: Meta) -> Written:
    doc_id, revision = digest(name), digest(*texts)
    shared: dict[str, Any] = {"doc_id": doc_id, "revision": revision, "source": "doctor", "meta": meta}
    shared |= {"file": f"{doc_id}.txt", "file_type": "txt", "file_size": 1, "title": ""}
    shared |= {"modified": "2024-01-01T00:00:00+00:00"}
    plain: dict[str, Any] = {"kind": "text", "layout": "single-column", "tokens": 1}
    plain |= dict.fromkeys(("section", "pages", "boxes", "images"), ())
    plain |= dict.fromkeys(("anchor", "table", "ocr"))
    chunks = [
        Chunk(id=f"{revision}-{at}", ordinal=at, text=text, **shared, **plain)
        for at, text in enumerate(texts)
    ]
    record = DocumentRecord(path=name, status="ok", chunk_count=len(chunks), chunk_meta=meta, **shared)
    return Written(record, chunks, {at: (chunks[at].id, vector) for at, vector in enumerate(vectors)})
