"""A document's blocks become chunks that follow its structure and fit a token budget."""

from chunkwright.chunking.budget import TokenCounter, embedded_text
from chunkwright.chunking.chunker import chunk_document, name_title, own_title, relabelled

__all__ = ["TokenCounter", "chunk_document", "embedded_text", "name_title", "own_title", "relabelled"]
