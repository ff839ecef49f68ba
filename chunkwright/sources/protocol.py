"""What a sync asks of a source."""

from collections.abc import Callable, Generator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Protocol

from chunkwright.model.chunk import Meta
from chunkwright.model.document import Document, Origin, SheetFiles
from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.model.report import Outcome

Aliases = Mapping[str, list[str]]  # for a document, those that hold its file as it was reached another way


class Item(NamedTuple):
    """A document as its source lists it."""

    doc_id: str
    source: str
    file: str
    path: str
    stamp: str | None = None  # where it is the stored one, the item is not opened


class Snapshot(NamedTuple):
    """An item as it was when it was opened."""

    path: str  # where this machine reads it; empty where the store has its content, and it was not fetched
    stamp: str
    content_hash: str
    size: int
    modified: str
    sidecar: Meta
    name: str = ""  # for a document with no title, where the item's `file` would give a poor one
    charset: str = ""
    sheets: SheetFiles = ()
    is_current: Callable[[], bool] = lambda: True
    kept_in: str = ""  # the data folder that is to hold a copy

    def origin(self, item: Item, meta: Meta, title: str | None = None) -> Origin:
        title = " ".join(str(self.sidecar.get("title", "")).split()) or title or ""
        facts = self.content_hash, self.size, self.modified
        return Origin(item.doc_id, item.source, item.file, *facts, meta | self.sidecar, self.name, title)


class Listing(NamedTuple):
    """Some of a source's items, and what it knows of those that the store has besides."""

    items: Sequence[Item] = ()
    aliases: Aliases = MappingProxyType({})
    # Removed after the items are stored, so that a renamed one is never missing, and lends its chunks.
    gone: Sequence[Item | Summary] = ()
    gone_first: Sequence[Item | Summary] = ()  # removed before that
    unavailable: Mapping[Item, str] = MappingProxyType({})  # stored, and now failing for this cause
    problems: Sequence[Outcome] = ()  # of folders and sites, of which the store keeps no record
    is_whole: bool = False  # no more listings follow


class Run(NamedTuple):
    """What a source may know of the sync that it serves."""

    held: Sequence[Summary]  # as the run found the store
    is_as_asked: Callable[[Summary], bool]  # it needs nothing of its item, unless that has changed
    meanwhile: Callable[[], bool]  # to call while the source waits, for as long as it returns True
    outcomes: Sequence[Outcome]  # so far


class Source(Protocol):
    keeps_copies: bool = True  # two items with one content are two documents, which share a reading
    remembers: bool = True  # a changed item keeps the fields, title and options that its document was given

    def listings(self, run: Run) -> Generator[Listing, None, None]:
        """Each is dealt with before the next is asked for. The first comes before anything is written."""

    def open(self, item: Item, stored: DocumentRecord | None) -> Snapshot:
        """Raises ReadError. The item is of the latest listing. With nothing `stored`, it is fetched."""

    def accept(self, item: Item, snapshot: Snapshot, document: Document, text_hash: str) -> Snapshot | None:
        """The last word on an item that has been read. None drops it. The document has no blocks."""
        return snapshot

    def excuses_emptiness(self, item: Item) -> bool:
        """Whether an item with nothing to read is passed over, where it would fail."""
        return False
