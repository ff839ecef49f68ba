"""Keyword, vector and hybrid search over any store."""

from chunkwright.search.context import Context, pack, widen, widen_to_table
from chunkwright.search.hit import Hit, Why, cite
from chunkwright.search.query import Hits, search

__all__ = ["Context", "Hit", "Hits", "Why", "cite", "pack", "search", "widen", "widen_to_table"]
