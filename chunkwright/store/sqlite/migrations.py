"""An old file is migrated in one transaction, and then rid of the private text that it held."""

import json
from contextlib import suppress
from sqlite3 import Connection, OperationalError

from chunkwright.store.codec import FORMAT_VERSION, dump_json, record_from_json
from chunkwright.store.labels import title_label
from chunkwright.store.migrations import is_old, migrated_chunk, migrated_record
from chunkwright.store.sqlite.rows import recount_vectors, write_record
from chunkwright.store.sqlite.schema import create_tables, stored_format

WAIT_MILLISECONDS = 3_600_000  # for another process that is migrating a large store
_UNSCRUBBED = "unscrubbed"  # an empty table, there for as long as the file's free space may hold old records


def is_old_file(db: Connection) -> bool:
    return 0 < stored_format(db) < FORMAT_VERSION


def migrate_file(db: Connection) -> None:
    (usual,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute(f"PRAGMA busy_timeout = {WAIT_MILLISECONDS}")
    try:
        with db:
            db.execute("BEGIN IMMEDIATE")
            if is_old_file(db):  # or another process was first
                create_tables(db)  # each format has only added some
                _migrate_chunks(db)
                _migrate_records(db)
                db.execute(f"CREATE TABLE {_UNSCRUBBED} (unused)")
    finally:
        db.execute(f"PRAGMA busy_timeout = {usual}")


def scrub_migrated_file(db: Connection) -> None:
    """The store is whole without this. So where room or a lock is lacking, it is left to the next open."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [_UNSCRUBBED]).fetchall():
        return
    with suppress(OperationalError):
        db.execute("VACUUM")
        is_busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not is_busy:
            db.execute(f"DROP TABLE IF EXISTS {_UNSCRUBBED}")


def _migrate_chunks(db: Connection) -> None:
    """Those that format 1 wrote, which a file of format 2 may hold too."""
    for (key,) in db.execute("SELECT key FROM chunks WHERE json_type(chunk, '$.author') IS NULL").fetchall():
        chunk = json.loads(db.execute("SELECT chunk FROM chunks WHERE key = ?", [key]).fetchone()[0])
        db.execute("UPDATE chunks SET chunk = ? WHERE key = ?", [dump_json(migrated_chunk(chunk)), key])
        db.execute("INSERT OR IGNORE INTO labels VALUES (?, ?)", [key, title_label(chunk["title"])])


def _migrate_records(db: Connection) -> None:
    sql = """SELECT record, (SELECT chunk FROM chunks WHERE doc_id = documents.doc_id LIMIT 1)
        FROM documents WHERE doc_id = ?"""
    for (doc_id,) in db.execute("SELECT doc_id FROM documents").fetchall():
        record, chunk = db.execute(sql, [doc_id]).fetchone()
        if is_old(stored := json.loads(record)):
            stored = migrated_record(stored, json.loads(chunk)["meta"] if chunk else None)
        write_record(db, record_from_json(stored))
        recount_vectors(db, doc_id)
