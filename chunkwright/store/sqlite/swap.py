"""A file's spares. Only vectors and settings differ, so a swap rewrites those in the live file.

Renaming another file over it would leave open connections, and its write-ahead log, with the old one.
"""

import json
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from chunkwright.model.errors import NoStoreError, StoreError
from chunkwright.store.checks import DAMAGED_SPARE, REINDEXING
from chunkwright.store.codec import dump_json
from chunkwright.store.protocol import Spare, Store
from chunkwright.store.sqlite.database import Database
from chunkwright.store.sqlite.rows import recount_vectors
from chunkwright.store.sqlite.store import SqliteStore

_WORDING = "json_extract(chunk, '$.id', '$.title', '$.section', '$.text')"


class FileSpares:
    def __init__(self, path: Path) -> None:
        self._live = path

    def locations(self, spare: Spare | None) -> tuple[str, ...]:
        return (str(self._path(spare)),)

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(f"{self._live.resolve()}-reindex.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise StoreError(REINDEXING) from None
        except OSError as error:
            raise StoreError(f"{lock.lock_file} cannot be written: {error}.") from error
        try:
            yield
        finally:
            lock.release()

    def exists(self, spare: Spare) -> bool:
        try:
            # It may be a stranger, which must stay as it is.
            file = Database(self._path(spare), create=False, migrate=False)
            with closing(file), file.transaction() as db:
                if db.execute("SELECT settings FROM store").fetchone() == (None,):
                    return False
                lineage = _lineage(db)
        except NoStoreError:
            return False
        if lineage != self._own_lineage():
            raise StoreError(f"{self._path(spare)} was not made by reindexing this store. Move it away.")
        return True

    def create_next(self) -> None:
        lineage = self._own_lineage()
        self._make_blank("next")
        with closing(Database(self._path("next"), create=True)) as new, new.transaction(write=True) as db:
            db.execute("UPDATE swaps SET lineage = ?", [lineage])

    def swap(self, spare: Spare, is_ready: Callable[[], bool]) -> bool:
        with self._transaction(None, write=True) as live:  # no ingest gets between the check and the swap
            if not is_ready():
                return False
            if spare == "previous":
                self._copy("previous", "next")
            self._copy(None, "previous")
            with self._transaction("next") as new:
                if not _take_vectors(live, new):
                    raise StoreError(DAMAGED_SPARE.format("next"))
        self.discard("next")
        return True

    def discard(self, spare: Spare) -> None:
        with self._errors(spare):
            for ending in ("", "-wal", "-shm", "-journal"):
                Path(f"{self._path(spare)}{ending}").unlink(missing_ok=True)

    def open(self, spare: Spare | None) -> Store:
        return SqliteStore(self._path(spare), create=False)

    def close(self) -> None:
        pass

    def _path(self, spare: Spare | None) -> Path:
        return Path(f"{self._live}-{spare}") if spare else self._live

    def _own_lineage(self) -> str:
        with self._transaction(None) as db:
            return _lineage(db)

    def _make_blank(self, spare: Spare) -> None:
        self.discard(spare)
        with self._errors(spare):
            self._path(spare).touch(0o600)
            shutil.copymode(self._live, self._path(spare))

    def _copy(self, source: Spare | None, target: Spare) -> None:
        self._make_blank(target)
        with (
            self._transaction(source) as db,
            self._errors(target),
            closing(sqlite3.connect(self._path(target))) as copy,
        ):
            db.backup(copy)

    @contextmanager
    def _transaction(self, spare: Spare | None, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with closing(Database(self._path(spare), create=False)) as file, file.transaction(write=write) as db:
            yield db

    @contextmanager
    def _errors(self, spare: Spare) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"{self._path(spare)} cannot be written: {error}.") from error


def _lineage(db: sqlite3.Connection) -> str:
    return str(db.execute("SELECT lineage FROM swaps").fetchone()[0])


def _take_vectors(live: sqlite3.Connection, new: sqlite3.Connection) -> bool:
    """Returns whether each found its chunk."""
    live.execute("DELETE FROM vectors")
    live.executemany(
        f"""INSERT INTO vectors SELECT key, ?, ? FROM chunks
            WHERE doc_id = ? AND ordinal = ? AND {_WORDING} = ?""",
        new.execute(
            f"SELECT text_key, vector, doc_id, ordinal, {_WORDING} FROM vectors JOIN chunks USING (key)"
        ),
    )
    for (doc_id,) in live.execute("SELECT doc_id FROM documents"):
        recount_vectors(live, doc_id)
    # A gap in the log makes every reader load its vectors afresh.
    live.execute("INSERT INTO vector_changes SELECT coalesce(max(number), 0) + 2, 0 FROM vector_changes")
    live.execute("DELETE FROM vector_changes WHERE number < (SELECT max(number) FROM vector_changes)")
    ours, theirs = (json.loads(db.execute("SELECT settings FROM store").fetchone()[0]) for db in (live, new))
    settings = ours | {"model": theirs["model"], "dimensions": theirs["dimensions"]}
    live.execute("UPDATE store SET settings = ?", [dump_json(settings)])
    live.execute("UPDATE swaps SET count = count + 1")
    taken, offered = (db.execute("SELECT count(*) FROM vectors").fetchone()[0] for db in (live, new))
    return bool(taken == offered)
