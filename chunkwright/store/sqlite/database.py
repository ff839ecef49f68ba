"""The store's file: how it is opened, and its transactions."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chunkwright.model.errors import NoStoreError, StoreError
from chunkwright.store.checks import SWAPPED
from chunkwright.store.codec import check_format
from chunkwright.store.sqlite import read_only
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
}


class Database:
    def __init__(self, path: Path, *, create: bool, forget: Callable[[], None] = lambda: None) -> None:
        """`forget` is called when whatever was read before may no longer hold."""
        self._forget = forget
        self._view: read_only.View | None = None  # only of a store that cannot be written
        self._closed = False
        self._path = path
        self._lock = threading.RLock()
        self._swaps = 0
        with self._errors():
            if path.is_dir():
                raise StoreError(f"{path} is a folder. A store is a file, such as {path / 'chunkwright.db'}.")
            self._unwritable = read_only.why_unwritable(path)
            if create:
                self._check_writable()
                path.parent.mkdir(parents=True, exist_ok=True)
            elif not path.exists():
                raise self._no_store()
            if self._unwritable:
                self._connection, self._view = self._connect_read_only()
            else:
                self._connection = self._connect("mode=rwc" if create else "mode=rw")
            try:
                self._prepare(create)
            except BaseException:
                self.close()
                raise

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        if write:
            self._check_writable()
        with self._lock, self._errors(), self._watching(), self._connection:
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
            self._closed = True
            self._connection.close()

    def _connect(self, options: str) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self._path.absolute().as_uri()}?{options}",
            uri=True,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.create_function("stored_title_label", 1, stored_title_label, deterministic=True)
        return connection

    def _connect_read_only(self) -> tuple[sqlite3.Connection, read_only.View]:
        while True:
            view = read_only.current_view(self._path)
            connection = self._connect(view.options)
            try:
                if read_only.needs_private_index(view):
                    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
                check_format(stored_format(connection), self._path)
            except (sqlite3.Error, StoreError):
                connection.close()
                if read_only.current_view(self._path) == view:  # or else a writer has just come or gone
                    raise
            else:
                return connection, view

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """Keeps a store that is read without locks from giving old or mixed answers."""
        if self._view and not self._closed and read_only.current_view(self._path) != self._view:
            old, (self._connection, self._view) = self._connection, self._connect_read_only()
            old.close()
            self._set_cache(CACHE_KILOBYTES)
            self._forget()
        try:
            yield
        finally:
            if self._view and read_only.was_disturbed(self._path, self._view):
                raise StoreError(f"The store {self._path} was written to while it was being read. Try again.")

    def _check_writable(self) -> None:
        if self._unwritable:
            raise StoreError(f"The store {self._path} cannot be written: {self._unwritable}.")

    def _prepare(self, create: bool) -> None:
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
