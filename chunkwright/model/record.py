"""What a store knows about each document, and about itself."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from chunkwright.model.account import Account
from chunkwright.model.blocks import PageDecision, SetAside, UnreadPage
from chunkwright.model.chunk import Meta
from chunkwright.model.document import InnerFile, Origin
from chunkwright.model.fields import Updates, with_updates
from chunkwright.model.options import ChunkOptions, KeywordOptions, StoreReadOptions

Status = Literal["ok", "partial", "failed", "skipped"]  # the last for an inner file of an unknown kind


def is_problem(status: Status) -> bool:
    return status in ("partial", "failed")


@dataclass(frozen=True, kw_only=True)
class StoreSettings(KeywordOptions, StoreReadOptions, ChunkOptions):
    """The settings that shape a store's content."""

    model: str
    dimensions: int | None = None  # None until vectors are first stored
    transformed: bool = False  # a run gave a transform, so no file is read without one unless that is said


@dataclass(frozen=True, slots=True)
class Reading:
    """How a document was read, and as much of the result as tells whether to read it again."""

    version: int = 0
    options: dict[str, Any] = field(default_factory=dict)  # those of ReadOptions that are remembered
    installation: str = ""  # the OCR engine and data at hand, where pages were left unread
    pictures: int = 0
    pictures_read: int = 0  # those that gave text


@dataclass(frozen=True, slots=True, kw_only=True)
class DocumentRecord:
    """The defaults are those of a file that has never been read."""

    doc_id: str
    source: str
    file: str
    path: str  # where the file was last read from
    revision: str = ""  # of the chunks that search returns
    content_hash: str = ""
    status: Status = "failed"
    cause: str | None = None
    stale: bool = False  # the file now fails, and these are its last good chunks
    title: str = ""
    file_type: str = ""
    file_size: int = 0
    modified: str = ""
    dated: bool = False  # `modified` is the document's own date, and not its file's
    page_count: int = 0
    chunk_count: int = 0
    vector_count: int = 0
    unread: tuple[UnreadPage, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    account: Account = field(default_factory=Account)
    meta: Meta = field(default_factory=dict)  # as the caller gave it
    chunk_meta: Meta = field(default_factory=dict)  # as its chunks have it, with a sidecar's fields
    updates: Updates = field(default_factory=dict)  # the changes by hand, which both of those include
    page_decisions: tuple[PageDecision, ...] = ()
    reading: Reading = field(default_factory=Reading)
    chunking: str = ""  # a digest of the options and the version that cut it
    stamp: str = ""  # by which its source tells a change without opening it; empty where none can
    request: str = ""  # a digest of what the last run asked for
    titled: bool = True  # the title is not just the file's name, and so is embedded with each chunk
    asked_title: str = ""  # as the caller gave it
    given_title: str = ""  # as its chunks have it: a sidecar's, or else the caller's
    name_matters: bool = False  # under another name, the file might be given another title
    hidden_cells: bool = False  # a workbook has rows, columns or sheets that were hidden by hand
    inherited_ids: bool = False  # some chunks have ids that cutting it afresh would not give
    kept_in: str = ""  # the data folder that holds a copy of its file
    transformed: bool = False  # the store has only what a transform left of it
    inner: tuple[InnerFile, ...] = ()  # the files inside it, each of which is a document
    dropped: tuple[str, ...] = ()  # the documents of those that it had before, which are to be removed
    fatal: str = ""  # the attempt that hung or crashed its worker, which is made again only on request

    @property
    def fields(self) -> Meta:
        """Those that filters see: its chunks', or for a file that was never read, the caller's."""
        return self.chunk_meta if self.revision else with_updates(self.meta, self.updates)

    @property
    def origin(self) -> Origin:
        facts = self.doc_id, self.source, self.file, self.content_hash, self.file_size, self.modified
        return Origin(*facts, self.fields, "" if self.titled else self.title, self.given_title)

    def to_json(self) -> dict[str, Any]:
        """Without the text that was set aside."""
        return {name: getattr(self, name) for name in self.__slots__ if name != "set_aside"} | {
            "unread": [page._asdict() for page in self.unread],
            "page_decisions": [page._asdict() for page in self.page_decisions],
            "reading": asdict(self.reading),
            "inner": [file.to_json() for file in self.inner],
            "dropped": list(self.dropped),
            "account": self.account.to_json(),
        }


class Summary(NamedTuple):
    """As much of a record as a sync needs of a file that has not changed. Quick to list by the thousand."""

    doc_id: str
    source: str
    file: str
    path: str
    stamp: str
    request: str
    content_hash: str
    status: Status
    chunk_count: int
    vector_count: int
    account: Account


def brief_totals(documents: Sequence[Summary | DocumentRecord]) -> dict[str, int]:
    return {
        "documents": len(documents),
        "partial": sum(each.status == "partial" for each in documents),
        "failed": sum(each.status == "failed" for each in documents),
        "chunks": sum(each.chunk_count for each in documents),
        "vectors": sum(each.vector_count for each in documents),
        "pending": sum(each.chunk_count - each.vector_count for each in documents),
    }


@dataclass(frozen=True, slots=True)
class StoreStatus:
    settings: StoreSettings | None
    documents: list[DocumentRecord]
    tuned_on: frozenset[str] = field(default=frozenset(), repr=False)  # a hash of each such question

    @property
    def problems(self) -> list[DocumentRecord]:
        return [record for record in self.documents if is_problem(record.status)]

    @property
    def pending(self) -> list[DocumentRecord]:
        """The documents with chunks that only a keyword can find so far."""
        return [record for record in self.documents if record.vector_count < record.chunk_count]

    @property
    def account(self) -> Account:
        return sum((record.account for record in self.documents), Account())

    def totals(self) -> dict[str, int]:
        records = self.documents
        return brief_totals(records) | {
            "stale": sum(record.stale for record in records),
            "pages": sum(record.page_count for record in records),
            "recognised": sum(page.recognised for record in records for page in record.page_decisions),
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "settings": self.settings and asdict(self.settings),
            "totals": self.totals(),
            "tuned_on": len(self.tuned_on),
            "account": self.account.to_json(),
            "documents": [record.to_json() for record in self.documents],
        }
