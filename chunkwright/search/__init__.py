"""Keyword, vector and hybrid search over any store."""

from chunkwright.search.context import Context, pack, widen
from chunkwright.search.hit import Hit, Why, cite
from chunkwright.search.query import Hits, search
from chunkwright.search.request import Mode

__all__ = ["Context", "Hit", "Hits", "Mode", "Why", "cite", "pack", "search", "widen"]
