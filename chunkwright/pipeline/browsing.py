"""The part of `Library` that shows what it holds."""

from abc import ABC, abstractmethod

from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import NotFoundError, UsageError
from chunkwright.model.record import DocumentRecord, StoreSettings, Summary
from chunkwright.pipeline.pages import Pages, Painter
from chunkwright.pipeline.status import StoreStatus
from chunkwright.store import Store


class Browsing(ABC):
    _painter: Painter

    def status(self) -> StoreStatus:
        store = self._open()
        return StoreStatus(store.settings(), sorted(store.records(), key=lambda r: (r.source, r.file)))

    def settings(self) -> StoreSettings | None:
        return self._open().settings()

    def documents(self) -> list[Summary]:
        """A line for each document, by source and file. Far quicker than `status` on a large store."""
        return sorted(self._open().summaries(), key=lambda stored: (stored.source, stored.file))

    def document(self, doc_id: str) -> DocumentRecord:
        if (record := next(self._open().records([doc_id]), None) if doc_id else None) is None:
            raise NotFoundError(f"The store has no document {doc_id}.")
        return record

    def chunks(self, doc_id: str) -> list[Chunk]:
        """In reading order."""
        return self._open().chunks(self.document(doc_id).doc_id)

    def chunk(self, chunk_id: str) -> Chunk:
        if (chunk := self._open().chunk(chunk_id)) is None:
            raise NotFoundError(f"The store has no chunk {chunk_id}. Its file may have changed.")
        return chunk

    def sample(self, count: int = 5, *, seed: int | None = None) -> list[Chunk]:
        if count < 1:
            raise UsageError("A sample needs at least one chunk.")
        return self._open().sample(count, seed)

    def pages(self, doc_id: str, *, password: str | None = None) -> Pages:
        """Whether the file is still the one that was read, and if so the size of each page."""
        return self._painter.pages(self.document(doc_id), password)

    def page_picture(
        self, doc_id: str, page: int, *, width: int = 1200, password: str | None = None
    ) -> bytes:
        """A JPEG, at most `width` pixels wide. Raises `SourceError` if the file has moved or changed."""
        return self._painter.picture(self.document(doc_id), page, width, password)

    @abstractmethod
    def _open(self, *, create: bool = False) -> Store: ...
