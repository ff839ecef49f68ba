"""An embedder that is asked for no text twice, and times what it is asked for."""

import sqlite3
from collections.abc import Callable, Collection, Sequence
from time import perf_counter

import numpy as np

from chunkwright.embedding.protocol import LoadedEmbedder, Rows, text_key

KnownVectors = Callable[[Collection[str]], dict[str, Rows]]

LEAST_TIMED_CHARACTERS = 2_000  # fewer tell only what a call costs


class CachingEmbedder:
    """Stands in for the model `name`. `known` gives the vectors that a store has from it, by key."""

    def __init__(self, name: str, embedder: LoadedEmbedder, known: KnownVectors) -> None:
        self._name, self._embedder, self._known = name, embedder, known
        self._queries: dict[str, Rows] = {}
        self.query_seconds: list[float] = []
        self._seconds, self._characters = 0.0, 0
        self._cache = sqlite3.connect("")  # a private temporary file, which not even a kill leaves behind
        self._cache.execute("CREATE TABLE vectors (key TEXT PRIMARY KEY, vector BLOB)")

    def close(self) -> None:
        self._cache.close()

    def name_beside(self, stored: str) -> str:
        return self._name

    def check_budget(self, max_tokens: int) -> None:
        """Left to whoever loaded the model, since each check sends a server the same text."""

    def embed_query(self, query: str) -> Rows:
        if query not in self._queries:
            began = perf_counter()
            self._queries[query] = self._embedder.embed_query(query)
            self.query_seconds.append(perf_counter() - began)
        return self._queries[query]

    def embed_documents(self, texts: Sequence[str]) -> Rows:
        keys = list(map(text_key, texts))
        vectors = self._known(keys)
        for key in keys:
            for (blob,) in self._cache.execute("SELECT vector FROM vectors WHERE key = ?", [key]):
                vectors[key] = np.frombuffer(blob, np.float32)
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}:
            began = perf_counter()
            vectors |= zip(new, self._embedder.embed_documents(list(new.values())), strict=True)
            self._seconds += perf_counter() - began
            self._characters += sum(map(len, new.values()))
            rows = ((key, vectors[key].tobytes()) for key in new)
            self._cache.executemany("INSERT INTO vectors VALUES (?, ?)", rows)
        return np.stack([vectors[key] for key in keys])

    def seconds_for(self, characters: int) -> float | None:
        """At the pace of what it has embedded, unless that is too little to tell."""
        if self._characters < LEAST_TIMED_CHARACTERS:
            return None
        return characters * self._seconds / self._characters
