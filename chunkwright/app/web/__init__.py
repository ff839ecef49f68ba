"""The web page and HTTP API of `chunkwright serve`."""
