"""A crawl's plan and its visits, whose validators and links are remembered beside the store.

Nothing here is believed unless the store bears it out, so the two need never be written together.
"""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from chunkwright.model.chunk import digest
from chunkwright.model.document import SheetFiles
from chunkwright.model.errors import StoreError
from chunkwright.model.options import CrawlOptions
from chunkwright.sources.site.urls import Scope

FILE_NAME = "crawl-state-1.sqlite"  # another layout takes another number
_DAY = 86_400
RESUMED_WITHIN, FORGOTTEN_AFTER = 7 * _DAY, 180 * _DAY
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -500;
    CREATE TABLE IF NOT EXISTS pages (
        url TEXT PRIMARY KEY, unfinished_crawl TEXT, visited REAL, visit TEXT, etag TEXT, links TEXT
    );
    CREATE TABLE IF NOT EXISTS sheets (
        address TEXT PRIMARY KEY, visited REAL, etag TEXT, last_modified TEXT, content BLOB
    );
"""

FORBIDDEN = "robots.txt forbids it"
VisitKind = Literal[
    "content",  # it is in the spool
    "same",  # the store has its content
    "passed",  # it answered, but is no document, or is not included
    "withdrawn",  # robots.txt or noindex keeps it out
    "moved",
    "gone",
    "failed",
    "unchecked",  # its whole site is given up for this crawl
]


class CrawlPlan(NamedTuple):
    scope: Scope
    options: CrawlOptions
    encoding: str | None  # of pages that state none
    stored: dict[str, str]  # by URL, the content's hash, or "" unless it is cut and labelled as asked today
    state_file: str
    spool: str  # the folder where downloads wait to be read


class Visit(NamedTuple):
    """What a URL answered. It is stored as a list, so its fields keep their order."""

    url: str
    kind: VisitKind
    cause: str = ""
    target: str = ""  # of a redirect
    permanent: bool = False
    content_hash: str = ""
    path: str = ""  # in the spool
    size: int = 0
    name: str = ""  # the title of a file that has none of its own
    charset: str = ""
    last_modified: str = ""  # as the header has it
    referrer: str = ""
    sheet_links: Sequence[tuple[str, str]] = ()  # each as the page writes it, and its address
    sheet_hashes: Sequence[str] = ()
    sheets: SheetFiles = ()  # in the spool


class HeldSheet(NamedTuple):
    etag: str
    last_modified: str
    content: bytes


class VisitedPage(NamedTuple):
    visit: Visit
    etag: str = ""
    links: tuple[str, ...] = ()
    finished: bool = False  # by an earlier run of this crawl, which was interrupted


class CrawlState:
    def __init__(self, file: str, scope: Scope) -> None:
        self._crawl = digest(sorted(scope.starts), scope.domains, list(scope.include), list(scope.exclude))
        self._db = _connect(file)

    def page(self, url: str) -> VisitedPage | None:
        query = "SELECT visit, etag, links, unfinished_crawl IS ? AND visited > ? FROM pages WHERE url = ?"
        row = self._db.execute(query, [self._crawl, time.time() - RESUMED_WITHIN, url]).fetchone()
        if not row:
            return None
        visit = Visit(*json.loads(row[0]))._replace(sheets=())  # they were in that crawl's spool
        return VisitedPage(visit, row[1], tuple(row[2].split()), bool(row[3]))

    def remember(self, page: VisitedPage) -> None:
        visit, links = json.dumps(page.visit), " ".join(page.links)
        row = (page.visit.url, self._crawl, time.time(), visit, page.etag, links)
        self._db.execute("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", row)

    def sheet(self, address: str) -> HeldSheet | None:
        query = "SELECT etag, last_modified, content FROM sheets WHERE address = ?"
        return HeldSheet(*row) if (row := self._db.execute(query, [address]).fetchone()) else None

    def remember_sheet(self, address: str, sheet: HeldSheet) -> None:
        self._db.execute("REPLACE INTO sheets VALUES (?, ?, ?, ?, ?)", [address, time.time(), *sheet])

    def finish(self) -> None:
        """The next crawl begins afresh."""
        self._db.execute("UPDATE pages SET unfinished_crawl = NULL WHERE unfinished_crawl = ?", [self._crawl])
        self._db.execute("DELETE FROM pages WHERE visited < ?", [time.time() - FORGOTTEN_AFTER])
        self._db.execute("DELETE FROM sheets WHERE visited < ?", [time.time() - RESUMED_WITHIN])

    def close(self) -> None:
        self._db.close()


@contextmanager
def state_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise StoreError(f"Cannot use {FILE_NAME} in the data folder: {error}") from error


def sound_state(folder: Path) -> str:
    """A damaged file is thrown away, which costs only full fetches."""
    file = folder / FILE_NAME
    with state_errors():
        if not _is_sound(file):
            for ending in ("", "-wal", "-shm"):
                Path(f"{file}{ending}").unlink(missing_ok=True)
    return str(file)


def scratch_state(folder: Path, scratch: Path) -> str:
    """A copy, for a dry run to write in."""
    file, copy = folder / FILE_NAME, scratch / FILE_NAME
    with state_errors():
        if file.exists() and _is_sound(file):
            with closing(_connect(str(file))) as original, closing(sqlite3.connect(copy)) as target:
                original.backup(target)
    return str(copy)


def _is_sound(file: Path) -> bool:
    try:
        with closing(_connect(str(file))) as db:
            return bool(db.execute("PRAGMA quick_check").fetchone() == ("ok",))
    except sqlite3.OperationalError:  # locked or out of reach, and so not to be replaced
        raise
    except sqlite3.DatabaseError:
        return False


def _connect(file: str) -> sqlite3.Connection:
    db = sqlite3.connect(file, timeout=60, isolation_level=None)
    db.executescript(_SCHEMA)
    return db
