"""The short way to import the adapters for LangChain."""

from chunkwright.app.adapters.langchain import ChunkwrightLoader, ChunkwrightRetriever
from chunkwright.app.adapters.loading import IncompleteError

__all__ = ["ChunkwrightLoader", "ChunkwrightRetriever", "IncompleteError"]
