"""What an object must do to stand in for a part of Chunkwright. It runs in the caller's process."""

from collections.abc import Sequence
from typing import Protocol


class Embedder(Protocol):
    """A LangChain `Embeddings` is one. Vectors may be lists or arrays, and need not be of unit length."""

    def embed_documents(self, texts: list[str], /) -> Sequence[Sequence[float]]:
        """One vector for each text."""

    def embed_query(self, text: str, /) -> Sequence[float]: ...


class Reranker(Protocol):
    def scores(self, query: str, passages: list[str], /) -> Sequence[float]:
        """One number for each passage, on any scale: higher is better."""
