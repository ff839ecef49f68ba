"""What an object must do to stand in for a part of Chunkwright. It runs in the caller's process."""

from collections.abc import Callable, Sequence
from typing import Protocol

from chunkwright.model.chunk import Chunk

Transform = Callable[[Chunk], Chunk | None]


class Embedder(Protocol):
    """A LangChain `Embeddings` is one. Vectors may be lists or arrays, and need not be of unit length."""

    def embed_documents(self, texts: list[str], /) -> Sequence[Sequence[float]]:
        """One vector for each text."""

    def embed_query(self, text: str, /) -> Sequence[float]: ...


class Splitter(Protocol):
    """A LangChain text splitter is one. A plain function that does the same serves too."""

    def split_text(self, text: str, /) -> Sequence[str]:
        """Parts of the text, in order and unedited. They may overlap."""


class Reranker(Protocol):
    def scores(self, query: str, passages: list[str], /) -> Sequence[float]:
        """One number for each passage, on any scale: higher is better."""
