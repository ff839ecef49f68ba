import json
import random
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError
from chunkwright.model.record import DocumentRecord, StoreSettings, Summary
from chunkwright.model.search_options import Order
from chunkwright.model.where import Where
from chunkwright.store.batches import batched
from chunkwright.store.checks import IK_NEEDS_A_SERVER, admit, admit_vectors, merge_settings, query_vector
from chunkwright.store.codec import (
    Json,
    decoded,
    dump_json,
    record_from_json,
    settings_from_json,
    summary_from_json,
)
from chunkwright.store.keywords import Keywords, read_keywords
from chunkwright.store.protocol import (
    EVERY_ORDINAL,
    Filters,
    KeyedVectors,
    Listed,
    Position,
    Rankings,
    Vectors,
    Written,
)
from chunkwright.store.sqlite.bm25 import KeywordRanker, list_matches
from chunkwright.store.sqlite.database import Database
from chunkwright.store.sqlite.filtering import passing_documents
from chunkwright.store.sqlite.matrix import VectorMatrix
from chunkwright.store.sqlite.rows import (
    COUNT_VECTORS,
    delete_chunks,
    insert_chunks,
    read_candidates,
    read_summaries,
    recount_vectors,
    stored_revision,
    write_record,
    write_vectors,
)
from chunkwright.store.sqlite.scrubbing import merge_index

RECORDS_A_PAGE = 200


class SqliteStore:
    def __init__(self, path: Path, *, create: bool, migrate: bool = True) -> None:
        self._forget()
        self._has_deleted = False  # since the last load ended
        self._database = Database(path, create=create, migrate=migrate, forget=self._forget)

    def _forget(self) -> None:
        self._vectors = VectorMatrix()
        self._keywords = KeywordRanker()
        self._tuning: tuple[str, bytes] | None = None

    def settings(self) -> StoreSettings | None:
        with self._database.transaction() as db:
            return _settings(db)

    def configure(self, settings: StoreSettings) -> None:
        if settings.analyzer == "ik":
            raise UsageError(IK_NEEDS_A_SERVER)
        with self._database.transaction(write=True) as db:
            merged = merge_settings(_settings(db), settings)
            db.execute("UPDATE store SET settings = ?", [dump_json(asdict(merged))])

    @contextmanager
    def loading(self, file_count: int) -> Iterator[None]:
        with self._database.small_cache():
            yield
        if self._has_deleted:
            self._has_deleted = False
            merge_index(self._database, only_if_quick=True)
        if file_count:
            self._database.empty_log()

    def write(self, documents: Sequence[Written]) -> set[str]:
        outdated: set[str] = set()
        if not (documents := admit(self, documents)):
            return outdated
        with self._database.transaction(write=True) as db:
            for each in documents:
                record = each.record
                if not each.is_current() or not each.may_replace(stored_revision(db, record.doc_id)):
                    outdated.add(record.doc_id)
                    continue
                self._has_deleted |= delete_chunks(db, record.doc_id)
                write_record(db, record)
                db.execute(
                    "INSERT OR REPLACE INTO parsed VALUES (?, ?)", [record.doc_id, each.document or None]
                )
                insert_chunks(db, record.doc_id, each.chunks)
                write_vectors(db, record.doc_id, each.vectors)
        return outdated

    def set_vectors(
        self, doc_id: str, revision: str, ordinals: Sequence[int], keys: Sequence[str], vectors: Vectors
    ) -> None:
        keyed = admit_vectors(self, ordinals, keys, vectors)
        with self._database.transaction(write=True) as db:
            if stored_revision(db, doc_id) == revision:
                write_vectors(db, doc_id, keyed)

    def pending(self, doc_id: str) -> list[Chunk]:
        sql = """SELECT chunk FROM chunks LEFT JOIN vectors USING (key)
            WHERE doc_id = ? AND vectors.key IS NULL ORDER BY ordinal"""
        with self._database.transaction() as db:
            return [Chunk.from_json(json.loads(stored)) for (stored,) in db.execute(sql, [doc_id])]

    def known_vectors(self, keys: Collection[str]) -> dict[str, Vectors]:
        sql = "SELECT vector FROM vectors WHERE text_key = ? LIMIT 1"
        with self._database.transaction() as db:
            return {key: np.frombuffer(blob, "<f4") for key in keys for (blob,) in db.execute(sql, [key])}

    def put_records(self, records: Sequence[DocumentRecord]) -> None:
        if not records:
            return
        with self._database.transaction(write=True) as db:
            for record in records:
                if stored_revision(db, record.doc_id) == record.revision:
                    write_record(db, record)
                    recount_vectors(db, record.doc_id)

    def remove(self, *doc_ids: str) -> None:
        if not doc_ids:
            return
        with self._database.transaction(write=True) as db:
            for doc_id in doc_ids:
                self._has_deleted |= delete_chunks(db, doc_id)
                db.execute("DELETE FROM documents WHERE doc_id = ?", [doc_id])
        self._database.empty_log()

    def records(self, doc_ids: Collection[str] | None = None) -> Iterator[DocumentRecord]:
        return map(record_from_json, self._stored_records(doc_ids))

    def summaries(self, where: Where | None = None) -> list[Summary]:
        with self._database.transaction() as db:
            summaries, others = read_summaries(db, where)
        return summaries + list(map(summary_from_json, self._stored_records(others)))

    def vectors(self, doc_id: str) -> KeyedVectors:
        sql = "SELECT ordinal, text_key, vector FROM chunks JOIN vectors USING (key) WHERE doc_id = ?"
        with self._database.transaction() as db:
            return {at: (key, np.frombuffer(blob, "<f4")) for at, key, blob in db.execute(sql, [doc_id])}

    def document(self, doc_id: str, revision: str) -> bytes | None:
        sql = "SELECT document FROM parsed JOIN documents USING (doc_id) WHERE doc_id = ? AND revision = ?"
        with self._database.transaction() as db:
            row = db.execute(sql, [doc_id, revision]).fetchone()
        return row[0] if row else None

    def chunks(self, doc_id: str, ordinals: range = EVERY_ORDINAL) -> list[Chunk]:
        sql = "SELECT chunk FROM chunks WHERE doc_id = ? AND ordinal >= ? AND ordinal < ? ORDER BY ordinal"
        with self._database.transaction() as db:
            rows = db.execute(sql, [doc_id, ordinals.start, ordinals.stop])
            return [Chunk.from_json(json.loads(stored)) for (stored,) in rows]

    def chunk(self, chunk_id: str) -> Chunk | None:
        with self._database.transaction() as db:
            row = db.execute("SELECT chunk FROM chunks WHERE id = ?", [chunk_id]).fetchone()
        return Chunk.from_json(json.loads(row[0])) if row else None

    def rank(self, text: str | None, vector: Vectors | None, k: int, filters: Filters) -> Rankings:
        with self._database.transaction() as db:
            query = None if vector is None else query_vector(_settings(db), vector)
            by_keyword = self._keywords.best(db, _keywords(db, text), k, filters) if text else []
            by_vector = [] if query is None else self._vectors.nearest(db, query, k, filters)
            return Rankings(read_candidates(db, by_keyword), read_candidates(db, by_vector))

    def matches(
        self, text: str, order: Order, after: Position | None, count: int, filters: Filters
    ) -> list[Listed]:
        with self._database.transaction() as db:
            keywords = _keywords(db, text)
            found = list_matches(db, keywords, order, after, count, filters) if keywords else []
            candidates = read_candidates(db, [(key, score) for key, score, _ in found])
            return list(map(Listed, candidates, [position for _, _, position in found]))

    def sample(self, count: int, seed: int | None = None, where: Where | None = None) -> list[Chunk]:
        condition, parameters = passing_documents(where)
        sql = f"SELECT key FROM chunks WHERE {condition} ORDER BY doc_id, ordinal"
        with self._database.transaction() as db:
            keys = [key for (key,) in db.execute(sql, parameters)]
            chosen = random.Random(seed).sample(keys, min(count, len(keys)))
            return [decoded(found.chunk) for found in read_candidates(db, [(key, 0.0) for key in chosen])]

    def tuning(self) -> bytes | None:
        with self._database.transaction() as db:
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'tuning'").fetchall():
                return None
            held = self._tuning
            if not held or held[:1] != db.execute("SELECT digest FROM tuning").fetchone():
                held = self._tuning = db.execute("SELECT digest, tuning FROM tuning").fetchone()
            return held[1] if held else None

    def set_tuning(self, tuning: bytes | None) -> None:
        with self._database.transaction(write=True) as db:
            db.execute("DROP TABLE IF EXISTS tuning")
            if tuning:
                db.execute("CREATE TABLE tuning (digest TEXT NOT NULL, tuning BLOB NOT NULL)")
                db.execute("INSERT INTO tuning VALUES (?, ?)", [sha256(tuning).hexdigest(), tuning])

    def swapped(self) -> bool:
        return self._database.swapped()

    def close(self) -> None:
        self._database.close()

    def _stored_records(self, doc_ids: Collection[str] | None) -> Iterator[Json]:
        if doc_ids is None:
            with self._database.transaction() as db:
                doc_ids = [doc_id for (doc_id,) in db.execute("SELECT doc_id FROM documents")]
        sql = f"""SELECT record, {COUNT_VECTORS} FROM documents
            WHERE doc_id IN (SELECT value FROM json_each(?)) ORDER BY doc_id"""
        # A page at a time, so that the caller can write between records.
        for some in batched(sorted(set(doc_ids)), RECORDS_A_PAGE):
            with self._database.transaction() as db:
                page = db.execute(sql, [json.dumps(some)]).fetchall()
            yield from (json.loads(stored) | {"vector_count": count} for stored, count in page)


def _settings(db: Connection) -> StoreSettings | None:
    (stored,) = db.execute("SELECT settings FROM store").fetchone()
    return settings_from_json(json.loads(stored)) if stored else None


def _keywords(db: Connection, text: str) -> Keywords:
    settings = _settings(db)
    return read_keywords(text, settings.dictionary if settings else ())
