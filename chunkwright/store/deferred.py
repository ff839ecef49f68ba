"""A chunk that is decoded on first use. A search ranks hundreds, and returns a few."""

import json
from functools import cached_property
from typing import Any

from chunkwright.model.chunk import Chunk


class DeferredChunk(Chunk):
    """It starts with only the fields that ranking reads."""

    def __init__(self, stored: bytes, **known: str) -> None:
        for name, value in {"_stored": stored, **known}.items():
            object.__setattr__(self, name, value)

    @cached_property
    def whole(self) -> Chunk:
        return Chunk.from_json(json.loads(self._stored))

    def __getattr__(self, name: str) -> Any:
        if name not in Chunk.__dataclass_fields__:
            raise AttributeError(name)
        return getattr(self.whole, name)

    def __eq__(self, other: object) -> bool:
        return self.whole == other


def decoded(chunk: Chunk) -> Chunk:
    return chunk.whole if isinstance(chunk, DeferredChunk) else chunk
