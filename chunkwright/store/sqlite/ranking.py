"""The best chunks by BM25 and by cosine, as pairs of key and score."""

import json
from sqlite3 import Connection

import numpy as np

from chunkwright.store.labels import required_labels
from chunkwright.store.protocol import Filters, Vectors
from chunkwright.store.terms import query_terms

Scored = list[tuple[int, float]]


def best_by_keyword(db: Connection, text: str, k: int, filters: Filters) -> Scored:
    # Quoted, a term is never an operator; and no term holds a quote.
    match = " OR ".join(f'"{term}"' for term in query_terms(text))
    if not match:
        return []
    passing, labels = _passing_keys(filters)
    # The plus sign stops SQLite from running the whole search again for each key.
    condition = f"AND +rowid IN ({passing})" if passing else ""
    sql = f"SELECT rowid, -bm25(terms) FROM terms WHERE terms MATCH ? {condition} ORDER BY 2 DESC, 1 LIMIT ?"
    return db.execute(sql, [match, *labels, k]).fetchall()


class VectorMatrix:
    """All of a store's vectors in memory, read again after any process has changed them."""

    def __init__(self) -> None:
        self._writes: int | None = None
        self._keys = np.empty(0, np.int64)
        self._matrix: Vectors = np.empty((0, 0), np.float32)

    def nearest(self, db: Connection, query: Vectors, k: int, filters: Filters) -> Scored:
        self._load(db, len(query))
        keys, scores = self._keys, self._matrix @ query
        passing, labels = _passing_keys(filters)
        if passing:
            allowed = np.isin(keys, [key for (key,) in db.execute(passing, labels)])
            keys, scores = keys[allowed], scores[allowed]
        best = np.argpartition(-scores, k)[:k] if k < len(keys) else np.arange(len(keys))
        return [(int(keys[at]), float(scores[at])) for at in best[np.lexsort((best, -scores[best]))]]

    def _load(self, db: Connection, dimensions: int) -> None:
        (writes,) = db.execute("SELECT writes FROM store").fetchone()
        if writes == self._writes:
            return
        (count,) = db.execute("SELECT count(*) FROM vectors").fetchone()
        keys, matrix = np.empty(count, np.int64), np.empty((count, dimensions), np.float32)
        for row, (key, blob) in enumerate(db.execute("SELECT key, vector FROM vectors")):
            keys[row], matrix[row] = key, np.frombuffer(blob, "<f4")
        self._writes, self._keys, self._matrix = writes, keys, matrix


def _passing_keys(filters: Filters) -> tuple[str, list[str]]:
    """A query for the keys that pass, empty where all do, and its parameters."""
    groups = [json.dumps(group) for group in required_labels(filters)]
    any_label = "SELECT key FROM labels WHERE label IN (SELECT value FROM json_each(?))"
    return " INTERSECT ".join([any_label] * len(groups)), groups
