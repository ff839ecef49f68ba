"""Exact nearest vectors, from a matrix in memory."""

import json
from sqlite3 import Connection, Cursor

import numpy as np

from chunkwright.store.protocol import Filters, Vectors
from chunkwright.store.sqlite.filtering import Scored, best_of, passing

ROWS_A_READ = 256
ROOM_TO_GROW = 1.25  # rows that are never written take no memory


class VectorMatrix:
    """All of a store's vectors, in no order. After a write by any process, only what changed is read."""

    def __init__(self) -> None:
        self._version: int | None = None  # the store's count of changes
        self._allocate(0, 0)

    def nearest(self, db: Connection, query: Vectors, k: int, filters: Filters) -> Scored:
        self._update(db, len(query))
        keys, scores = self._keys[: self._count], self._matrix[: self._count] @ query
        passes = passing(db, keys, filters)
        return best_of(keys[passes], scores[passes], k)

    def _update(self, db: Connection, dimensions: int) -> None:
        (version,) = db.execute("SELECT coalesce(max(number), 0) FROM vector_changes").fetchone()
        if version == self._version:
            return
        held, self._version = self._version, None  # an interrupted update must not pass for a whole one
        if held is None or not self._catch_up(db, held, version):
            self._allocate(0, 0)  # or two matrices would be held at once
            (count,) = db.execute("SELECT count(*) FROM vectors").fetchone()
            self._allocate(int(count * ROOM_TO_GROW) + ROWS_A_READ, dimensions)
            self._append(db.execute("SELECT key, vector FROM vectors"))
        self._version = version

    def _catch_up(self, db: Connection, seen: int, latest: int) -> bool:
        """False where the log does not reach back that far, or the matrix has no room."""
        changed = [key for (key,) in db.execute("SELECT key FROM vector_changes WHERE number > ?", [seen])]
        if len(changed) != latest - seen:
            return False
        is_outdated = np.isin(self._keys[: self._count], changed)
        self._count -= int(is_outdated.sum())
        # The last rows fill the gaps.
        gaps = np.flatnonzero(is_outdated[: self._count])
        last = np.flatnonzero(~is_outdated[self._count :]) + self._count
        self._keys[gaps], self._matrix[gaps] = self._keys[last], self._matrix[last]
        if self._count + len(set(changed)) > len(self._keys):
            return False
        sql = "SELECT key, vector FROM vectors WHERE key IN (SELECT value FROM json_each(?))"
        self._append(db.execute(sql, [json.dumps(changed)]))
        return True

    def _allocate(self, rows: int, dimensions: int) -> None:
        self._count = 0
        self._keys = np.empty(rows, np.int64)
        self._matrix: Vectors = np.empty((rows, dimensions), np.float32)

    def _append(self, rows: Cursor) -> None:
        while page := rows.fetchmany(ROWS_A_READ):
            keys, blobs = zip(*page, strict=True)
            places = slice(self._count, self._count + len(page))
            self._keys[places] = keys
            self._matrix[places] = np.frombuffer(b"".join(blobs), "<f4").reshape(len(page), -1)
            self._count += len(page)
