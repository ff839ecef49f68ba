"""Chunkwright in other frameworks. Each needs an extra."""
