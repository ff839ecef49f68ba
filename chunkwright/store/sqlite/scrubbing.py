"""Rids a file of the words of chunks that were replaced or removed."""

from contextlib import closing
from pathlib import Path

from chunkwright.store.sqlite.database import Database

QUICK_CHUNKS = 20_000  # the index of so many is merged in about a tenth of a second


def scrub(path: Path) -> None:
    with closing(Database(path, create=False)) as database:
        merge_index(database)
        database.empty_log()


def merge_index(database: Database, *, only_if_quick: bool = False) -> None:
    """The keyword index only marks a word as deleted, until its segments are merged."""
    with database.transaction(write=True) as db:
        if not only_if_quick or db.execute("SELECT chunk_count FROM store").fetchone()[0] <= QUICK_CHUNKS:
            db.execute("INSERT INTO terms (terms) VALUES ('optimize')")
