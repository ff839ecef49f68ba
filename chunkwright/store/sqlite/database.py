"""The store's file: how it is opened, and its transactions."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chunkwright.model.errors import NoStoreError, StoreError
from chunkwright.store.checks import SWAPPED
from chunkwright.store.codec import check_format
from chunkwright.store.sqlite.schema import (
    APPLICATION_ID,
    stored_format,
    stored_title_label,
    swap_count,
    upgrade,
)

BUSY_SECONDS = 60
PAGE_BYTES = 16_384  # the usual 4,096 hold two vectors, and waste a quarter
CACHE_KILOBYTES = 65_536
LOADING_CACHE_KILOBYTES = 4_096  # a writer would fill any cache with pages that it never reads again

_NO_ROOM = "Its disk may be full. Make room and run again: what was stored is intact."
_ADVICE = {
    sqlite3.SQLITE_FULL: _NO_ROOM,
    sqlite3.SQLITE_IOERR_WRITE: _NO_ROOM,
    sqlite3.SQLITE_IOERR_SHMSIZE: _NO_ROOM,
    sqlite3.SQLITE_READONLY_DIRECTORY: "Even a search needs to make lock files in its folder.",
}


class Database:
    def __init__(self, path: Path, *, create: bool) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._swaps = 0
        with self._errors():
            if path.is_dir():
                raise StoreError(f"{path} is a folder. A store is a file, such as {path / 'chunkwright.db'}.")
            if create:
                path.parent.mkdir(parents=True, exist_ok=True)
            elif not path.exists():
                raise self._no_store()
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
            if write:
                check_format(stored_format(self._connection), self._path)
                upgrade(self._connection)
                if swap_count(self._connection) != self._swaps:
                    raise StoreError(SWAPPED)
            yield self._connection

    @contextmanager
    def small_cache(self) -> Iterator[None]:
        self._set_cache(LOADING_CACHE_KILOBYTES)
        try:
            yield
        finally:
            self._set_cache(CACHE_KILOBYTES)

    def swapped(self) -> bool:
        with self.transaction() as db:
            return swap_count(db) != self._swaps

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _prepare(self, create: bool) -> None:
        self._connection.create_function("stored_title_label", 1, stored_title_label, deterministic=True)
        self._connection.execute("PRAGMA foreign_keys = ON")
        self._connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")  # only a new file takes this
        self._set_cache(CACHE_KILOBYTES)
        with self.transaction() as db:
            (application,) = db.execute("PRAGMA application_id").fetchone()
            version = stored_format(db)
            is_blank = not (application or version or db.execute("SELECT 1 FROM sqlite_master").fetchall())
        if is_blank and not create:  # its maker has only begun, or was killed
            raise self._no_store()
        if not is_blank and application != APPLICATION_ID:
            raise StoreError(f"{self._path} is not a Chunkwright store.")
        check_format(version, self._path)
        with self.transaction() as db:
            self._swaps = swap_count(db)
        if create:
            self._log_ahead()
        if is_blank:
            with self.transaction(write=True):  # which makes the tables, unless another process just has
                pass

    def _log_ahead(self) -> None:
        # Searches go on while another process writes. A power cut may undo the last
        # documents, each as a whole, but cannot damage the file.
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                # Of two processes that switch at once, SQLite refuses one without waiting.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        self._connection.execute("PRAGMA synchronous = NORMAL")

    def _set_cache(self, kilobytes: int) -> None:
        with self._lock, self._errors():
            self._connection.execute(f"PRAGMA cache_size = -{kilobytes}")

    def _no_store(self) -> StoreError:
        return NoStoreError(f"There is no store at {self._path}. Ingest some files first.")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if (code := getattr(error, "sqlite_errorcode", 0)) == sqlite3.SQLITE_NOTADB:
                raise StoreError(f"{self._path} is not a Chunkwright store.") from error
            message = f"The store {self._path} cannot be used: {error}. {_ADVICE.get(code, '')}"
            raise StoreError(message.rstrip()) from error
