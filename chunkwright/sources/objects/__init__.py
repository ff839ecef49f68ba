"""Object storage, through fsspec."""
