import json
import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from chunkwright.model.chunk import Chunk
from chunkwright.model.record import DocumentRecord, StoreSettings
from chunkwright.store.checks import admit, admit_vectors, merge_settings, query_vector
from chunkwright.store.codec import dump_json, record_from_json, record_to_json
from chunkwright.store.labels import chunk_labels
from chunkwright.store.protocol import Candidate, Filters, KeyedVectors, Rankings, Vectors
from chunkwright.store.sqlite.database import Database
from chunkwright.store.sqlite.ranking import VectorMatrix, best_by_keyword
from chunkwright.store.terms import find_terms, searchable_fields

RECORDS_A_PAGE = 200


class SqliteStore:
    def __init__(self, path: Path, *, create: bool) -> None:
        self._database = Database(path, create=create)
        self._vectors = VectorMatrix()

    def settings(self) -> StoreSettings | None:
        with self._database.transaction() as db:
            return _settings(db)

    def configure(self, settings: StoreSettings) -> None:
        with self._database.transaction(write=True) as db:
            merged = merge_settings(_settings(db), settings)
            db.execute("UPDATE store SET settings = ?", [dump_json(asdict(merged))])

    def replace(self, record: DocumentRecord, chunks: Sequence[Chunk], vectors: KeyedVectors) -> None:
        vectors = admit(self, record, chunks, vectors)
        with self._database.transaction(write=True) as db:
            _delete_chunks(db, record.doc_id)
            _write_record(db, record)
            for chunk in chunks:
                _insert_chunk(db, chunk)
            _write_vectors(db, record.doc_id, vectors)

    def set_vectors(
        self, doc_id: str, revision: str, ordinals: Sequence[int], keys: Sequence[str], vectors: Vectors
    ) -> None:
        keyed = admit_vectors(self, ordinals, keys, vectors)
        with self._database.transaction(write=True) as db:
            if db.execute("SELECT revision FROM documents WHERE doc_id = ?", [doc_id]).fetchone() == (
                revision,
            ):
                _write_vectors(db, doc_id, keyed)

    def pending(self, doc_id: str) -> list[Chunk]:
        sql = """SELECT chunk FROM chunks LEFT JOIN vectors USING (key)
            WHERE doc_id = ? AND vectors.key IS NULL ORDER BY ordinal"""
        with self._database.transaction() as db:
            return [Chunk.from_json(json.loads(stored)) for (stored,) in db.execute(sql, [doc_id])]

    def known_vectors(self, keys: Collection[str]) -> dict[str, Vectors]:
        sql = "SELECT vector FROM vectors WHERE text_key = ? LIMIT 1"
        with self._database.transaction() as db:
            return {key: np.frombuffer(blob, "<f4") for key in keys for (blob,) in db.execute(sql, [key])}

    def put_record(self, record: DocumentRecord) -> None:
        with self._database.transaction(write=True) as db:
            _write_record(db, record)

    def remove(self, doc_id: str) -> None:
        with self._database.transaction(write=True) as db:
            _delete_chunks(db, doc_id)
            db.execute("DELETE FROM documents WHERE doc_id = ?", [doc_id])

    def records(self) -> Iterator[DocumentRecord]:
        # A page at a time, so that the caller can write between records.
        sql = """SELECT doc_id, record,
                (SELECT count(*) FROM chunks JOIN vectors USING (key) WHERE doc_id = documents.doc_id)
            FROM documents WHERE doc_id > ? ORDER BY doc_id LIMIT ?"""
        after = ""
        while True:
            with self._database.transaction() as db:
                page = db.execute(sql, [after, RECORDS_A_PAGE]).fetchall()
            if not page:
                return
            for _, stored, vector_count in page:
                yield record_from_json(json.loads(stored) | {"vector_count": vector_count})
            after = page[-1][0]

    def chunks(self, doc_id: str) -> list[Chunk]:
        with self._database.transaction() as db:
            rows = db.execute("SELECT chunk FROM chunks WHERE doc_id = ? ORDER BY ordinal", [doc_id])
            return [Chunk.from_json(json.loads(stored)) for (stored,) in rows]

    def rank(self, text: str | None, vector: Vectors | None, k: int, filters: Filters) -> Rankings:
        with self._database.transaction() as db:
            query = None if vector is None else query_vector(_settings(db), vector)
            by_keyword = best_by_keyword(db, text, k, filters) if text else []
            by_vector = [] if query is None else self._vectors.nearest(db, query, k, filters)
            return Rankings(
                [_candidate(db, *scored) for scored in by_keyword],
                [_candidate(db, *scored) for scored in by_vector],
            )

    def sample(self, count: int, seed: int | None = None) -> list[Chunk]:
        with self._database.transaction() as db:
            keys = [key for (key,) in db.execute("SELECT key FROM chunks ORDER BY doc_id, ordinal")]
            return [
                _candidate(db, key).chunk for key in random.Random(seed).sample(keys, min(count, len(keys)))
            ]

    def close(self) -> None:
        self._database.close()


def _settings(db: Connection) -> StoreSettings | None:
    (stored,) = db.execute("SELECT settings FROM store").fetchone()
    return StoreSettings(**json.loads(stored)) if stored else None


def _write_record(db: Connection, record: DocumentRecord) -> None:
    db.execute(
        "INSERT INTO documents VALUES (?, ?, ?, ?) "
        "ON CONFLICT (doc_id) DO UPDATE "
        "SET revision = excluded.revision, stale = excluded.stale, record = excluded.record",
        [record.doc_id, record.revision, record.stale, dump_json(record_to_json(record))],
    )


def _delete_chunks(db: Connection, doc_id: str) -> None:
    db.execute("DELETE FROM terms WHERE rowid IN (SELECT key FROM chunks WHERE doc_id = ?)", [doc_id])
    db.execute("DELETE FROM chunks WHERE doc_id = ?", [doc_id])
    db.execute("UPDATE store SET writes = writes + 1")


def _insert_chunk(db: Connection, chunk: Chunk) -> None:
    key = db.execute(
        "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        [
            chunk.doc_id,
            chunk.ordinal,
            chunk.kind,
            chunk.file_type,
            chunk.modified,
            dump_json(chunk.to_json()),
        ],
    ).lastrowid
    fields = searchable_fields(chunk)
    db.execute(
        "INSERT INTO terms (rowid, name, title, section, text) VALUES (:key, :name, :title, :section, :text)",
        {"key": key} | {name: " ".join(term.text for term in find_terms(fields[name])) for name in fields},
    )
    db.executemany("INSERT INTO labels VALUES (?, ?)", [(key, label) for label in chunk_labels(chunk)])


def _write_vectors(db: Connection, doc_id: str, vectors: KeyedVectors) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO vectors SELECT key, ?, ? FROM chunks WHERE doc_id = ? AND ordinal = ?",
        [(key, vector.tobytes(), doc_id, ordinal) for ordinal, (key, vector) in vectors.items()],
    )
    db.execute("UPDATE store SET writes = writes + 1")


def _candidate(db: Connection, key: int, score: float = 0.0) -> Candidate:
    stored, stale, has_vector = db.execute(
        "SELECT chunk, stale, vectors.key IS NOT NULL "
        "FROM chunks JOIN documents USING (doc_id) LEFT JOIN vectors USING (key) WHERE chunks.key = ?",
        [key],
    ).fetchone()
    return Candidate(Chunk.from_json(json.loads(stored)), score, bool(stale), bool(has_vector))
