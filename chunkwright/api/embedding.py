"""The vectors that a store would hold and search by, for a database of your own."""

from collections.abc import Iterable

import numpy as np

from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.protocol import LoadedEmbedder, Rows
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError
from chunkwright.sync.settings import resolve_settings


def embed(chunks: Iterable[Chunk], *, model: str | None = None) -> Rows:
    """A unit vector for each chunk, as a row of a NumPy array. A chunk too long for the model is refused."""
    given = list(chunks) if isinstance(chunks, Iterable) else [None]
    texts = [chunk.embedding_text for chunk in given if isinstance(chunk, Chunk)]
    if len(texts) != len(given):
        raise UsageError("embed takes a list of the chunks that split returns. A query goes to embed_query.")
    return _embedder(model).embed_documents(texts) if texts else np.empty((0, 0), np.float32)


def embed_query(query: str, *, model: str | None = None) -> Rows:
    """A unit vector to search by, made with the model's prompt for queries."""
    if not isinstance(query, str) or not query.strip():
        raise UsageError("embed_query takes one query, as text that is not empty.")
    return _embedder(model).embed_query(query.encode(errors="replace").decode().strip())


def _embedder(model: str | None) -> LoadedEmbedder:
    return load_embedder(resolve_settings(None, model).model, model)
