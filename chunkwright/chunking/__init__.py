"""A document's blocks become chunks that follow its structure and fit a token budget."""

from chunkwright.chunking.budget import TokenCounter, measured_trim
from chunkwright.chunking.chunker import Chunked, chunk_document, own_title
from chunkwright.chunking.identity import name_title, relabelled, with_earlier_ids
from chunkwright.chunking.whole_table import whole_table

__all__ = [
    "Chunked",
    "TokenCounter",
    "chunk_document",
    "measured_trim",
    "name_title",
    "own_title",
    "relabelled",
    "whole_table",
    "with_earlier_ids",
]
