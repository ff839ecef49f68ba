"""How documents, chunks and vectors are written to the tables, and how hits and summaries are read back."""

import json
from collections.abc import Sequence
from itertools import repeat
from sqlite3 import Connection

from chunkwright.model.account import Account
from chunkwright.model.chunk import Chunk
from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.model.where import Where
from chunkwright.store.codec import LazyChunk, dump_json, record_to_json, summary_from_json
from chunkwright.store.labels import document_labels, facet_labels
from chunkwright.store.protocol import KeyedVectors, ScoredChunk
from chunkwright.store.sqlite.filtering import Scored, passing_documents
from chunkwright.store.terms import indexed_fields

VECTOR_CHANGES_KEPT = 20_000  # a reader that has missed more reads all vectors again


def write_record(db: Connection, record: DocumentRecord) -> None:
    stored = record_to_json(record)
    db.execute(
        "INSERT INTO documents VALUES (?, ?, ?, ?) ON CONFLICT (doc_id) DO UPDATE "
        "SET revision = excluded.revision, stale = excluded.stale, record = excluded.record",
        [record.doc_id, record.revision, record.stale, dump_json(stored)],
    )
    write_summary(db, summary_from_json(stored))
    labels = [(record.doc_id, label) for label in document_labels(record)]
    db.execute("DELETE FROM document_labels WHERE doc_id = ?", [record.doc_id])
    db.executemany("INSERT INTO document_labels VALUES (?, ?)", labels)


def stored_revision(db: Connection, doc_id: str) -> str:
    row = db.execute("SELECT revision FROM documents WHERE doc_id = ?", [doc_id]).fetchone()
    return row[0] if row else ""


def delete_chunks(db: Connection, doc_id: str) -> bool:
    """Returns whether it had any."""
    _add_to_totals(db, doc_id, sign=-1)
    db.execute("DELETE FROM terms WHERE rowid IN (SELECT key FROM chunks WHERE doc_id = ?)", [doc_id])
    return db.execute("DELETE FROM chunks WHERE doc_id = ?", [doc_id]).rowcount > 0


def insert_chunks(db: Connection, doc_id: str, chunks: Sequence[Chunk]) -> None:
    terms, labels = [], []
    for chunk in chunks:
        fields = indexed_fields(chunk)
        term_count = sum(field.count(" ") + 1 for field in fields if field)
        facets = [chunk.kind, chunk.file_type, chunk.modified]
        key = db.execute(
            "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            [chunk.id, doc_id, chunk.ordinal, *facets, term_count, dump_json(chunk.to_json())],
        ).lastrowid
        terms.append((key, *fields))
        labels += [(key, label) for label in facet_labels(chunk)]
    db.executemany("INSERT INTO labels VALUES (?, ?)", labels)
    db.executemany("INSERT INTO terms (rowid, title, section, text) VALUES (?, ?, ?, ?)", terms)
    _add_to_totals(db, doc_id, sign=1)


def write_vectors(db: Connection, doc_id: str, vectors: KeyedVectors) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO vectors SELECT key, ?, ? FROM chunks WHERE doc_id = ? AND ordinal = ?",
        [(key, vector.tobytes(), doc_id, ordinal) for ordinal, (key, vector) in vectors.items()],
    )
    recount_vectors(db, doc_id)
    sql = "DELETE FROM vector_changes WHERE number <= (SELECT max(number) FROM vector_changes) - ?"
    db.execute(sql, [VECTOR_CHANGES_KEPT])


def read_candidates(db: Connection, scored: Scored) -> list[ScoredChunk]:
    sql = """SELECT key, id, doc_id, modified, CAST(chunk AS BLOB), stale, vectors.key IS NOT NULL
        FROM chunks JOIN documents USING (doc_id) LEFT JOIN vectors USING (key)
        WHERE chunks.key IN (SELECT value FROM json_each(?))"""
    rows = {key: row for key, *row in db.execute(sql, [json.dumps([key for key, _ in scored])])}
    candidates = []
    for key, score in scored:
        chunk_id, doc_id, modified, stored, stale, has_vector = rows[key]
        chunk = LazyChunk(stored, id=chunk_id, doc_id=doc_id, modified=modified)
        candidates.append(ScoredChunk(chunk, score, bool(stale), bool(has_vector)))
    return candidates


def _add_to_totals(db: Connection, doc_id: str, sign: int) -> None:
    sql = "SELECT count(*), coalesce(sum(term_count), 0) FROM chunks WHERE doc_id = ?"
    chunk_count, term_count = db.execute(sql, [doc_id]).fetchone()
    db.execute(
        "UPDATE store SET writes = writes + 1, chunk_count = chunk_count + ?, term_count = term_count + ?",
        [sign * chunk_count, sign * term_count],
    )


COUNT_VECTORS = "(SELECT count(*) FROM chunks JOIN vectors USING (key) WHERE doc_id = documents.doc_id)"
ROWS_A_READ = 200


def write_summary(db: Connection, summary: Summary) -> None:
    doc_id, source, file, path, *plain, account = summary
    counts = [account.read, account.in_chunks, dump_json(account.set_aside)]
    sql = f"INSERT OR REPLACE INTO summaries VALUES (?{', ?' * 12})"
    try:
        db.execute(sql, [doc_id, source, file, path, *plain, *counts])
    except UnicodeEncodeError:  # a name that is not UTF-8, which only the record's JSON can hold
        db.execute(sql, [doc_id, "", "", "", *plain, *counts])


def recount_vectors(db: Connection, doc_id: str) -> None:
    count = f"SELECT {COUNT_VECTORS} FROM documents WHERE doc_id = :id"
    db.execute(f"UPDATE summaries SET vector_count = ({count}) WHERE doc_id = :id", {"id": doc_id})


def read_summaries(db: Connection, where: Where | None) -> tuple[list[Summary], list[str]]:
    """The summaries, and the documents whose names this table cannot hold."""
    summaries: list[Summary] = []
    condition, parameters = passing_documents(where)
    rows = db.execute(f"SELECT * FROM summaries WHERE {condition}", parameters)
    # By columns, so that the loops run in C, and one parse serves many rows.
    while page := rows.fetchmany(ROWS_A_READ):
        *plain, read, in_chunks, set_aside = zip(*page, strict=True)
        accounts = map(Account, read, in_chunks, json.loads(f"[{','.join(set_aside)}]"))
        summaries += map(tuple.__new__, repeat(Summary), zip(*plain, accounts, strict=True))
    if unnamed := [summary.doc_id for summary in summaries if not summary.path]:
        summaries = [summary for summary in summaries if summary.path]
    return summaries, unnamed
