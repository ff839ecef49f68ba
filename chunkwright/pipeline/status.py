"""What a store holds."""

from dataclasses import asdict, dataclass
from typing import Any

from chunkwright.model.account import Account
from chunkwright.model.record import DocumentRecord, StoreSettings


@dataclass(frozen=True, slots=True)
class StoreStatus:
    settings: StoreSettings | None
    documents: list[DocumentRecord]

    @property
    def problems(self) -> list[DocumentRecord]:
        return [record for record in self.documents if record.status != "ok"]

    @property
    def pending(self) -> list[DocumentRecord]:
        """The documents with chunks that only a keyword can find so far."""
        return [record for record in self.documents if record.vector_count < record.chunk_count]

    @property
    def account(self) -> Account:
        return sum((record.account for record in self.documents), Account())

    def totals(self) -> dict[str, int]:
        records = self.documents
        return {
            "documents": len(records),
            "partial": sum(record.status == "partial" for record in records),
            "failed": sum(record.status == "failed" for record in records),
            "stale": sum(record.stale for record in records),
            "pages": sum(record.page_count for record in records),
            "recognised": sum(page.recognised for record in records for page in record.page_decisions),
            "chunks": sum(record.chunk_count for record in records),
            "vectors": sum(record.vector_count for record in records),
            "pending": sum(record.chunk_count - record.vector_count for record in records),
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "settings": self.settings and asdict(self.settings),
            "totals": self.totals(),
            "account": self.account.to_json(),
            "documents": [record.to_json() for record in self.documents],
        }
