"""The caller's own embedder and reranker, whose answers are checked.

A store knows such an embedder by what it makes of a few fixed texts. Its class does not tell its model, and
its attributes may hold a key.
"""

from collections.abc import Sequence
from functools import cached_property
from hashlib import shake_128

import numpy as np
from numpy.typing import NDArray

from chunkwright.embedding.names import OBJECT_PREFIX, Model, is_object
from chunkwright.embedding.protocol import LEAST_COSINE, Rows, unit_rows
from chunkwright.model.errors import UsageError
from chunkwright.model.parts import Embedder, Reranker

# Stores keep what comes of these, so they must never change.
_PROBES = ("The tenant pays the deposit within 30 days.", "公司二〇二四年的营业收入同比增长。")
_SKETCH_BYTES = 16
_SKETCH_SCALE = 32  # a byte then holds four standard deviations


class OwnEmbedder:
    def __init__(self, embedder: Embedder) -> None:
        _require_methods(embedder, "embedder", "embed_documents(texts)", "embed_query(text)")
        self._embedder = embedder

    def name_beside(self, stored: str) -> str:
        """`stored` if that names this model, which a server may run with a little noise; else a new name."""
        dimensions, sketch = self._probed.shape[1], _sketch(self._probed)
        if is_object(stored):
            *_, their_dimensions, their_sketch = stored.split(":")
            theirs = np.frombuffer(bytes.fromhex(their_sketch), np.int8)
            squared_distance = np.mean(((sketch.astype(float) - theirs) / _SKETCH_SCALE) ** 2)
            if int(their_dimensions) == dimensions and 1 - squared_distance / 2 >= LEAST_COSINE:
                return stored
        return f"{OBJECT_PREFIX}{type(self._embedder).__name__}:{dimensions}:{sketch.tobytes().hex()}"

    def check_budget(self, max_tokens: int) -> None:
        """Its limit is not known."""

    def embed_query(self, query: str) -> Rows:
        return self._comparable(_rows([self._embedder.embed_query(query)], 1)).ravel()

    def embed_documents(self, texts: Sequence[str]) -> Rows:
        return self._comparable(_rows(self._embedder.embed_documents(list(texts)), len(texts)))

    @cached_property
    def _probed(self) -> Rows:
        """These may be zero, as from a model that counts the words of a small vocabulary."""
        return unit_rows(_rows(self._embedder.embed_documents(list(_PROBES)), len(_PROBES)))

    def _comparable(self, rows: Rows) -> Rows:
        if (given := rows.shape[1]) != (usual := self._probed.shape[1]):
            raise UsageError(f"The embedder gave a vector of {given} dimensions, after some of {usual}.")
        if not rows.any(axis=1).all():
            raise UsageError("The embedder gave a vector of zeros, which has no direction to compare.")
        return unit_rows(rows)


def chosen_model(model: str | None, embedder: Embedder | None) -> Model | None:
    if model and embedder is not None:
        raise UsageError("Give model= or embedder=, not both.")
    return model if embedder is None else OwnEmbedder(embedder)


class OwnReranker:
    def __init__(self, reranker: Reranker) -> None:
        _require_methods(reranker, "reranker", "scores(query, passages)")
        self._reranker = reranker

    def scores(self, query: str, passages: Sequence[str]) -> list[float]:
        scores = _numbers(self._reranker.scores(query, list(passages)), "reranker")
        if scores.shape != (len(passages),):
            raise UsageError(f"The reranker must give one score for each of {len(passages)} passages.")
        return list(map(float, scores))


def _require_methods(part: object, role: str, *calls: str) -> None:
    if isinstance(part, type) or not all(hasattr(part, call.partition("(")[0]) for call in calls):
        raise UsageError(f"{role}= takes an object with {' and '.join(calls)}, not a {type(part).__name__}.")


def _rows(answer: object, count: int) -> Rows:
    rows = _numbers(answer, "embedder")
    if rows.ndim != 2 or not rows.shape[1]:
        raise UsageError("The embedder must give each text one flat vector of numbers.")
    if len(rows) != count:
        raise UsageError(f"The embedder gave {len(rows)} vectors for {count} texts.")
    return rows


def _numbers(answer: object, role: str) -> Rows:
    try:
        numbers = np.asarray(answer, dtype=np.float32)
    except (TypeError, ValueError):
        raise UsageError(f"The {role} gave something other than numbers, or of uneven dimensions.") from None
    if not np.isfinite(numbers).all():
        raise UsageError(f"The {role} gave NaN, None or an infinite number.")
    return numbers


def _sketch(rows: Rows) -> NDArray[np.int8]:
    """A random projection: short enough for a name, and about as far from another as the vectors are."""
    drawn = np.frombuffer(shake_128(b"signs").digest(_SKETCH_BYTES * rows.size), np.int8)
    projected = np.where(drawn < 0, -1, 1).reshape(_SKETCH_BYTES, -1) @ rows.ravel() / np.sqrt(len(rows))
    return np.asarray(np.clip(np.rint(projected * _SKETCH_SCALE), -127, 127), dtype=np.int8)
