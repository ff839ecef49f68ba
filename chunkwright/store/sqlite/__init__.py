"""The embedded store: one SQLite file, with FTS5 for keywords and exact vectors through numpy."""

from chunkwright.store.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
