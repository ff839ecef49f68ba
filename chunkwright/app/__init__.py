"""Ways to use Chunkwright other than from Python. Each is thin, over the public API."""
