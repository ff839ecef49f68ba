"""Rids a file of the words of chunks that were replaced."""

from contextlib import closing
from pathlib import Path

from chunkwright.store.sqlite.database import Database


def scrub(path: Path) -> None:
    """The keyword index only marks a word as deleted, until its segments are merged."""
    with closing(Database(path, create=False)) as database:
        with database.transaction(write=True) as db:
            db.execute("INSERT INTO terms (terms) VALUES ('optimize')")
        database.empty_log()
