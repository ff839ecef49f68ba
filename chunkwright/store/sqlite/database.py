"""The store's file: its schema, how it is opened, and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chunkwright.model.errors import StoreError
from chunkwright.store.codec import FORMAT_VERSION, check_format

APPLICATION_ID = int.from_bytes(b"Chwr")
BUSY_SECONDS = 60
PAGE_BYTES = 16_384  # the usual 4,096 hold two vectors, and waste a quarter
CACHE_KILOBYTES = 65_536

SCHEMA = (
    # `writes` tells a reader that what it holds in memory is out of date. BM25 needs the two totals.
    """CREATE TABLE store (
        settings TEXT,
        writes INTEGER NOT NULL,
        chunk_count INTEGER NOT NULL,
        term_count INTEGER NOT NULL)""",
    "INSERT INTO store VALUES (NULL, 0, 0, 0)",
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
    # FTS5 does not split Chinese, so it is given finished terms and only cuts them at spaces.
    "CREATE VIRTUAL TABLE terms USING fts5(title, section, text, tokenize=\"ascii tokenchars '.,'\")",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(terms, row)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Database:
    def __init__(self, path: Path, *, create: bool) -> None:
        self._path = path
        self._lock = threading.RLock()
        with self._errors():
            if path.is_dir():
                raise StoreError(f"{path} is a folder. A store is a file, such as {path / 'chunkwright.db'}.")
            if create:
                path.parent.mkdir(parents=True, exist_ok=True)
            elif not path.exists():
                raise StoreError(f"There is no store at {path}. Ingest some files first.")
            self._connection = sqlite3.connect(
                f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}",
                uri=True,
                timeout=BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            try:
                self._prepare(create)
            except BaseException:
                self.close()
                raise

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, self._errors(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield self._connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _prepare(self, create: bool) -> None:
        self._connection.execute("PRAGMA foreign_keys = ON")
        self._connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")  # only a new file takes this
        self._connection.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
        with self.transaction(write=create) as db:
            (application,) = db.execute("PRAGMA application_id").fetchone()
            if create and not application and not db.execute("SELECT 1 FROM sqlite_master").fetchall():
                for statement in SCHEMA:
                    db.execute(statement)
            elif application != APPLICATION_ID:
                raise StoreError(f"{self._path} is not a Chunkwright store.")
            check_format(db.execute("PRAGMA user_version").fetchone()[0], self._path)
        if create:
            # Searches go on while another process writes. A power cut may undo the last
            # documents, each as a whole, but cannot damage the file.
            self._connection.execute("PRAGMA journal_mode = WAL")
            self._connection.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise StoreError(f"{self._path} is not a Chunkwright store.") from error
            raise StoreError(f"The store {self._path} cannot be used: {error}.") from error
