"""Exact nearest vectors, from a matrix in memory."""

import json
from sqlite3 import Connection

import numpy as np

from chunkwright.store.protocol import Filters, Vectors
from chunkwright.store.sqlite.filtering import Scored, passing_keys

ROWS_A_READ = 256


class VectorMatrix:
    """All of a store's vectors, read again after any process has changed them."""

    def __init__(self) -> None:
        self._forget()

    def nearest(self, db: Connection, query: Vectors, k: int, filters: Filters) -> Scored:
        self._load(db, len(query))
        keys, scores = self._keys, self._matrix @ query
        passing, parameters = passing_keys(filters)
        if passing:
            (listed,) = db.execute(f"SELECT json_group_array(key) FROM ({passing})", parameters).fetchone()
            allowed = np.isin(keys, json.loads(listed))
            keys, scores = keys[allowed], scores[allowed]
        # All that tie with the last place are sorted, so that a longer ranking begins with a shorter one.
        lowest = np.partition(scores, -k)[-k] if k < len(keys) else -np.inf
        best = np.flatnonzero(scores >= lowest)
        best = best[np.argsort(-scores[best], kind="stable")[:k]]
        return list(zip(keys[best].tolist(), scores[best].tolist(), strict=True))

    def _forget(self) -> None:
        self._writes: int | None = None
        self._keys = np.empty(0, np.int64)
        self._matrix: Vectors = np.empty((0, 0), np.float32)

    def _load(self, db: Connection, dimensions: int) -> None:
        (writes,) = db.execute("SELECT writes FROM store").fetchone()
        if writes == self._writes:
            return
        self._forget()  # or two matrices would be held at once
        (count,) = db.execute("SELECT count(*) FROM vectors").fetchone()
        keys, matrix = np.empty(count, np.int64), np.empty((count, dimensions), np.float32)
        rows = db.execute("SELECT key, vector FROM vectors ORDER BY key")
        for at in range(0, count, ROWS_A_READ):
            some_keys, blobs = zip(*rows.fetchmany(ROWS_A_READ), strict=True)
            keys[at : at + ROWS_A_READ] = some_keys
            matrix[at : at + ROWS_A_READ] = np.frombuffer(b"".join(blobs), "<f4").reshape(-1, dimensions)
        self._writes, self._keys, self._matrix = writes, keys, matrix
