"""What people search for, as counts by day and audience. It holds no identity, address, time or order."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from chunkwright.model.errors import StoreError, UsageError
from chunkwright.model.paths import PathLike
from chunkwright.model.search_options import Names, several
from chunkwright.search.highlights import holds_words
from chunkwright.search.library import Searchable
from chunkwright.search.proposals import proposed_terms
from chunkwright.search.query import Hits
from chunkwright.store.terms import searchable_fields

APPLICATION_ID, FORMAT_VERSION = int.from_bytes(b"Chwq"), 1
KEPT_DAYS = 400
LONGEST_QUERY = 100
FEWEST_SEARCHES = 3  # before a query is shown to other people
EVERYONE = ""  # each search is counted here once, and again under each of its audiences

# An e-mail address, or a phone, account or identity number. Dates and spans of years are none.
_ADDRESS = re.compile(r"\S@\S|(?:\d[ -]?){7}")
_DATES = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[ -](?:19|20)\d\d|-\d\d?-\d\d?)(?![ -]?\d)")
_SCHEMA = (
    """CREATE TABLE searches (
        audience TEXT, day TEXT, query TEXT, found INTEGER NOT NULL, missed INTEGER NOT NULL,
        PRIMARY KEY (audience, day, query)) WITHOUT ROWID""",
    "CREATE INDEX searches_by_day ON searches (day)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class QueryCount(NamedTuple):
    text: str
    searches: int


class QueryLog:
    """A SQLite file of its own, which threads and processes can share."""

    def __init__(self, path: PathLike, *, create: bool = True) -> None:
        self._path = Path(path).expanduser().absolute()
        if not (create or self._path.exists()):
            raise UsageError(f"There is no query log at {self._path}. Search with --query-log first.")
        with self._transaction(write=create) as db:
            (application,) = db.execute("PRAGMA application_id").fetchone()
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if create and not application and not db.execute("SELECT 1 FROM sqlite_master").fetchall():
                for statement in _SCHEMA:
                    db.execute(statement)
            elif application != APPLICATION_ID:
                raise StoreError(f"{self._path} is not a query log.")
            elif version > FORMAT_VERSION:
                raise StoreError(f"{self._path} is of a newer format. Upgrade Chunkwright to open it.")

    def record(self, query: str, hits: Hits, *, audience: Names = ()) -> None:
        """A filtered search that finds nothing says nothing about the store, and is not counted."""
        text = " ".join(
            unicodedata.normalize("NFKC", query.encode(errors="replace").decode()).lower().split()
        )
        # A search by vector always has hits, so only those with words of the query count.
        found = any(
            holds_words(query, field) for hit in hits for field in searchable_fields(hit.chunk).values()
        )
        if (
            not 0 < len(text) <= LONGEST_QUERY
            or _ADDRESS.search(_DATES.sub("", text))
            or (hits.narrowed and not found)
        ):
            return
        today = date.today()
        with self._transaction(write=True) as db:
            db.execute("DELETE FROM searches WHERE day < ?", [str(today - timedelta(KEPT_DAYS))])
            db.executemany(
                "INSERT INTO searches VALUES (?, ?, ?, ?, ?) ON CONFLICT (audience, day, query) DO UPDATE "
                "SET found = found + excluded.found, missed = missed + excluded.missed",
                [(name, str(today), text, found, not found) for name in {EVERYONE, *several(audience)}],
            )

    def popular(self, *, audience: str | None = None, days: int = 30, count: int = 10) -> list[QueryCount]:
        """The commonest queries that found something."""
        return self._top("found", FEWEST_SEARCHES, audience, days, count)

    def unanswered(self, *, audience: str | None = None, days: int = 30, count: int = 10) -> list[QueryCount]:
        return self._top("missed", 1, audience, days, count)

    def terms(
        self, library: Searchable, *, audience: str | None = None, days: int = 30, count: int = 10
    ) -> list[QueryCount]:
        """Chinese terms that are often searched for, occur in the store, and are not in its dictionary."""
        _check(days, count)
        queries = dict(self._top("found", 1, audience, days, 10_000))
        return list(map(QueryCount._make, proposed_terms(library, queries, FEWEST_SEARCHES, count)))

    def _top(self, column: str, fewest: int, audience: str | None, days: int, count: int) -> list[QueryCount]:
        _check(days, count)
        since = date.today() - timedelta(min(days, KEPT_DAYS + 1))
        sql = f"""SELECT query, sum({column}) AS total FROM searches WHERE audience = ? AND day > ?
            GROUP BY query HAVING total >= ? ORDER BY total DESC, query LIMIT ?"""
        with self._transaction() as db:
            return list(
                map(QueryCount._make, db.execute(sql, [audience or EVERYONE, str(since), fewest, count]))
            )

    @contextmanager
    def _transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30, isolation_level=None)) as db, db:
                db.execute("PRAGMA secure_delete = ON")
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
        except sqlite3.Error as error:
            raise StoreError(f"The query log {self._path} cannot be used: {error}.") from error


def _check(days: int, count: int) -> None:
    if days < 1 or not 1 <= count <= 10_000:
        raise UsageError("The number of days must be at least 1, and the count from 1 to 10,000.")
