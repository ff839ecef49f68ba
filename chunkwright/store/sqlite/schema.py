"""The tables."""

import re
from sqlite3 import Connection

from chunkwright.store.codec import FORMAT_VERSION

APPLICATION_ID = int.from_bytes(b"Chwr")

_STATEMENTS = (
    # `writes` tells a reader that what it holds in memory is out of date.
    """CREATE TABLE store (
        settings TEXT,
        writes INTEGER NOT NULL,
        chunk_count INTEGER NOT NULL,
        term_count INTEGER NOT NULL)""",
    "INSERT INTO store SELECT NULL, 0, 0, 0 WHERE NOT EXISTS (SELECT 1 FROM store)",
    """CREATE TABLE documents (
        doc_id TEXT PRIMARY KEY,
        revision TEXT NOT NULL,
        stale INTEGER NOT NULL,
        record TEXT NOT NULL)""",
    """CREATE TABLE chunks (
        key INTEGER PRIMARY KEY,
        id TEXT NOT NULL,
        doc_id TEXT NOT NULL REFERENCES documents,
        ordinal INTEGER NOT NULL,
        kind TEXT NOT NULL,
        file_type TEXT NOT NULL,
        modified TEXT NOT NULL,
        term_count INTEGER NOT NULL,
        chunk TEXT NOT NULL,
        UNIQUE (doc_id, ordinal))""",
    "CREATE INDEX chunks_by_facet ON chunks (modified, file_type, kind, doc_id)",
    "CREATE INDEX chunk_lengths ON chunks (key, term_count)",  # BM25 reads all, and the table's rows are long
    """CREATE TABLE vectors (
        key INTEGER PRIMARY KEY REFERENCES chunks ON DELETE CASCADE,
        text_key TEXT NOT NULL,
        vector BLOB NOT NULL)""",
    "CREATE INDEX vectors_by_text ON vectors (text_key)",
    """CREATE TABLE labels (
        key INTEGER NOT NULL REFERENCES chunks ON DELETE CASCADE,
        label TEXT NOT NULL,
        PRIMARY KEY (key, label)) WITHOUT ROWID""",
    "CREATE INDEX labels_by_label ON labels (label)",
    # What `where` asks of a document, which may have no chunks.
    """CREATE TABLE document_labels (
        doc_id TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
        label TEXT NOT NULL,
        PRIMARY KEY (doc_id, label)) WITHOUT ROWID""",
    "CREATE INDEX documents_by_label ON document_labels (label)",
    # FTS5 does not split Chinese, so it is given finished terms and only cuts them at spaces.
    "CREATE VIRTUAL TABLE terms USING fts5(title, section, text, tokenize=\"ascii tokenchars '.,'\")",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(terms, row)",
    # Apart from the records, which hold all the text that was set aside. In the order of a walk, so that a
    # sync runs through memory and does not jump about in it.
    """CREATE TABLE summaries (
        doc_id TEXT NOT NULL UNIQUE REFERENCES documents ON DELETE CASCADE,
        source TEXT NOT NULL,
        file TEXT NOT NULL,
        path TEXT NOT NULL,
        stamp TEXT NOT NULL,
        request TEXT NOT NULL,
        content_hash TEXT NOT NULL,
        status TEXT NOT NULL,
        chunk_count INTEGER NOT NULL,
        vector_count INTEGER NOT NULL,
        read INTEGER NOT NULL,
        in_chunks INTEGER NOT NULL,
        set_aside TEXT NOT NULL,
        PRIMARY KEY (path, doc_id)) WITHOUT ROWID""",
    "CREATE TABLE parsed (doc_id TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE, document BLOB)",
    "CREATE INDEX chunks_by_id ON chunks (id)",
    # A reindex's spares share the lineage. The count stops a writer that began before a swap.
    "CREATE TABLE swaps (lineage TEXT NOT NULL, count INTEGER NOT NULL)",
    "INSERT INTO swaps SELECT hex(randomblob(16)), 0 WHERE NOT EXISTS (SELECT 1 FROM swaps)",
    # The latest changes, from which a reader brings the vectors that it holds up to date.
    "CREATE TABLE vector_changes (number INTEGER PRIMARY KEY, key INTEGER NOT NULL)",
    """CREATE TRIGGER vector_written AFTER INSERT ON vectors
        BEGIN INSERT INTO vector_changes VALUES (NULL, new.key); END""",
    """CREATE TRIGGER vector_deleted AFTER DELETE ON vectors
        BEGIN INSERT INTO vector_changes VALUES (NULL, old.key); END""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


def stored_format(db: Connection) -> int:
    """0 for a file that has no tables yet."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def swap_count(db: Connection) -> int:
    return int(db.execute("SELECT count FROM swaps").fetchone()[0])


def create_tables(db: Connection) -> None:
    """Those that are missing. Part of the caller's transaction, so it happens whole or not at all."""
    for statement in _STATEMENTS:
        db.execute(re.sub(r"^CREATE (VIRTUAL )?\w+", r"\g<0> IF NOT EXISTS", statement))
