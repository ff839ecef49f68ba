"""What reviewing, evaluating and the query log ask of a `Library`, which stands above them."""

from typing import Any, Protocol

from chunkwright.model.chunk import Chunk
from chunkwright.model.record import StoreSettings, StoreStatus
from chunkwright.search.query import Hits


class Searchable(Protocol):
    def search(
        self, query: str, *, mode: Any = ..., k: int = ..., files: Any = ..., rerank: bool = ...
    ) -> Hits: ...

    def sample(self, count: int = ..., *, seed: int | None = ...) -> list[Chunk]: ...

    def settings(self) -> StoreSettings | None: ...

    def status(self) -> StoreStatus: ...
