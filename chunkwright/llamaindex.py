"""The short way to import the adapters for LlamaIndex."""

from chunkwright.app.adapters.llamaindex import ChunkwrightReader, ChunkwrightRetriever
from chunkwright.app.adapters.loading import IncompleteError

__all__ = ["ChunkwrightReader", "ChunkwrightRetriever", "IncompleteError"]
