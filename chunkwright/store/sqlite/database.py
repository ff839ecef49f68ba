"""The store's file: how it is opened, and its transactions."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from chunkwright.model.errors import NoStoreError, StoreError
from chunkwright.store.checks import SWAPPED
from chunkwright.store.codec import check_format
from chunkwright.store.sqlite import read_only
from chunkwright.store.sqlite.migrations import is_old_file, migrate_file, scrub_migrated_file
from chunkwright.store.sqlite.schema import APPLICATION_ID, create_tables, stored_format, swap_count

OLDEST_SQLITE = (3, 24)  # for ON CONFLICT DO UPDATE
BUSY_SECONDS = 60
LOG_WAIT_MILLISECONDS = 200  # for searches that still read from the write-ahead log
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
    def __init__(
        self, path: Path, *, create: bool, migrate: bool = True, forget: Callable[[], None] = lambda: None
    ) -> None:
        """`forget` is called when whatever was read before may no longer hold.

        A file of an older format is migrated. Where it cannot or must not be, a migrated copy is read.
        """
        _check_sqlite()
        self._forget = forget
        self._view: read_only.View | None = None  # only of a store that cannot be written
        self._copied: tuple[read_only.Stamp, ...] | None = None  # the file's, if a copy of it is read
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
                self._connect_read_only()
            else:
                self._connection = self._connect("mode=rwc" if create else "mode=rw")
            try:
                self._prepare(create, migrate)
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

    def empty_log(self) -> None:
        """It holds earlier copies of deleted text. While it is in use, this is left for later."""
        if self._unwritable:
            return
        with self._lock, self._errors():
            self._connection.execute(f"PRAGMA busy_timeout = {LOG_WAIT_MILLISECONDS}")
            try:
                self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            finally:
                self._connection.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")

    def swapped(self) -> bool:
        with self.transaction() as db:
            return swap_count(db) != self._swaps

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._connection.close()

    def _connect(self, options: str) -> sqlite3.Connection:
        return _connection(f"{self._path.absolute().as_uri()}?{options}")

    def _connect_read_only(self) -> None:
        while True:
            view, stamps = read_only.current_view(self._path), read_only.content_stamps(self._path)
            connection = self._connect(view.options)
            try:
                if read_only.needs_private_index(view):
                    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
                self._check_kind(connection)
                if is_copy := is_old_file(connection):
                    connection = _migrated_copy(connection)
                    if read_only.was_disturbed(self._path, view):
                        raise self._disturbed()
            except (sqlite3.Error, StoreError):
                connection.close()
                if read_only.current_view(self._path) == view:  # or else a writer has just come or gone
                    raise
            else:
                self._connection, self._view, self._copied = connection, view, stamps if is_copy else None
                return

    def _reconnect_read_only(self) -> None:
        old = self._connection
        self._connect_read_only()
        old.close()
        self._set_cache(CACHE_KILOBYTES)
        self._forget()

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """Keeps a store that is read without locks, or through a copy, from giving old or mixed answers."""
        if self._view and not self._closed and self._has_changed():
            self._reconnect_read_only()
        try:
            yield
        finally:
            if self._view and not self._copied and read_only.was_disturbed(self._path, self._view):
                raise self._disturbed()

    def _has_changed(self) -> bool:
        if self._copied:
            return read_only.content_stamps(self._path) != self._copied
        return read_only.current_view(self._path) != self._view

    def _check_writable(self) -> None:
        if self._unwritable:
            raise StoreError(f"The store {self._path} cannot be written: {self._unwritable}.")

    def _prepare(self, create: bool, migrate: bool) -> None:
        self._connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")  # only a new file takes this
        self._set_cache(CACHE_KILOBYTES)
        with self.transaction() as db:
            is_blank = self._check_kind(db)
            is_old = is_old_file(db)
        if is_blank and not create:  # its maker has only begun, or was killed
            raise self._no_store()
        if create:
            self._log_ahead()
        if is_blank:
            with self._connection as db:
                db.execute("BEGIN IMMEDIATE")
                if not stored_format(db):  # or another process has just made them
                    create_tables(db)
        elif is_old:
            self._unwritable = self._migrate(create) if migrate else "it was opened only to be read"
            if self._unwritable:
                self._connection.close()  # first, since that changes the files that a copy is held to
                self._reconnect_read_only()
        if migrate and not self._unwritable:
            scrub_migrated_file(self._connection)
        with self.transaction() as db:
            self._swaps = swap_count(db)

    def _migrate(self, is_needed: bool) -> str | None:
        """Returns why it could not be done, as on a full disk, where a reader can do without."""
        try:
            migrate_file(self._connection)
        except sqlite3.OperationalError as error:
            if is_needed:
                raise
            return f"it has an older format, and its upgrade failed ({error})"
        return None

    def _check_kind(self, db: sqlite3.Connection) -> bool:
        """Returns whether the file is blank."""
        (application,) = db.execute("PRAGMA application_id").fetchone()
        version = stored_format(db)
        is_blank = not (application or version or db.execute("SELECT 1 FROM sqlite_master").fetchall())
        if not is_blank and application != APPLICATION_ID:
            raise StoreError(f"{self._path} is not a Chunkwright store.")
        check_format(version, self._path)
        return is_blank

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

    def _disturbed(self) -> StoreError:
        return StoreError(f"The store {self._path} was written to while it was being read. Try again.")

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


def _check_sqlite() -> None:
    needs = f"Chunkwright needs SQLite {OLDEST_SQLITE[0]}.{OLDEST_SQLITE[1]} or later with FTS5 and JSON"
    remedy = "Use another build of Python, or a store on a server."
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise StoreError(f"{needs}, and this Python has {sqlite3.sqlite_version}. {remedy}")
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
            db.execute("SELECT value FROM json_each('[]')")
    except sqlite3.DatabaseError as error:
        raise StoreError(f"{needs}, and this Python's says: {error}. {remedy}") from error


def _connection(uri: str) -> sqlite3.Connection:
    db = sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA secure_delete = ON")
    return db


def _migrated_copy(original: sqlite3.Connection) -> sqlite3.Connection:
    copy = _connection("")  # a private temporary file, which not even a kill leaves behind
    with closing(original):
        original.backup(copy)
    migrate_file(copy)
    return copy
