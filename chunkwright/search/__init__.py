"""Keyword, vector and hybrid search over any store."""

from chunkwright.search.hit import Hit, Why, cite
from chunkwright.search.query import Mode, search

__all__ = ["Hit", "Mode", "Why", "cite", "search"]
