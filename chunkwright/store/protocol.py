"""What every store does. `tests/store` holds all of them to it with one suite."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from chunkwright.model.chunk import Chunk, MetaItem
from chunkwright.model.record import DocumentRecord, StoreSettings, Summary
from chunkwright.model.search_options import Order
from chunkwright.model.where import Where, all_of, equal_to

Vectors = NDArray[np.float32]
# By ordinal. The key is a hash of the string that was embedded.
KeyedVectors = Mapping[int, tuple[str, Vectors]]

Spare = Literal["next", "previous"]  # the stores that a reindex keeps beside the live one
Holding = Literal["all", "some", "none"]  # of several phrases; "some" is not all
Position = tuple[float, str, int]  # a store's own sort value, then the document and the ordinal

MAX_HITS = 10_000  # the most that a server returns for one search
EVERY_ORDINAL = range(2**31)


@dataclass(frozen=True, slots=True)
class Filters:
    """Applied before the top k. None is no filter, and an empty tuple in its place passes nothing."""

    files: tuple[str, ...] | None = None  # each a path within the source, or a name alone
    meta: Mapping[str, MetaItem] = field(
        default_factory=dict
    )  # stores read this and `where` as one, in `on_documents`
    where: Where | None = None
    types: tuple[str, ...] | None = None
    kinds: tuple[str, ...] | None = None
    since: str | None = None  # written as a chunk's `modified` is; both ends are included
    until: str | None = None
    phrases: tuple[str, ...] = ()  # each as `term_string` gives it; a chunk must hold all
    without_documents: tuple[str, ...] = ()
    sites: tuple[str, ...] | None = None  # written as a chunk's `site` is; each takes in its subdomains
    authors: tuple[str, ...] | None = None  # these and titles match whatever their case and spacing
    titles: tuple[str, ...] | None = None
    quoted: tuple[str, ...] = ()  # more phrases, of which a chunk must hold as many as `holding` says
    holding: Holding = "all"

    @property
    def on_documents(self) -> Where | None:
        return all_of(self.where, equal_to(self.meta))

    @property
    def passes_nothing(self) -> bool:
        allowed = (self.files, self.types, self.kinds, self.sites, self.authors, self.titles)
        return any(values is not None and not values for values in allowed)


class Written(NamedTuple):
    record: DocumentRecord
    chunks: Sequence[Chunk]
    vectors: KeyedVectors  # may cover only some chunks
    is_current: Callable[[], bool] = lambda: True
    document: bytes | None = None  # as `model.document.compressed` gives it
    replaces: str | None = None  # with a revision here, it is current only while the store has that one

    def may_replace(self, stored_revision: str) -> bool:
        """Its own revision passes too, since a write whose answer was lost is repeated."""
        return self.replaces is None or stored_revision in (self.replaces, self.record.revision)


class ScoredChunk(NamedTuple):
    chunk: Chunk
    score: float  # BM25, or cosine
    stale: bool
    has_vector: bool


class Rankings(NamedTuple):
    keyword: list[ScoredChunk]
    vector: list[ScoredChunk]


class Listed(NamedTuple):
    candidate: ScoredChunk
    position: Position


class Store(Protocol):
    def settings(self) -> StoreSettings | None:
        """None until `configure` is first called."""

    def configure(self, settings: StoreSettings) -> None:
        """Record the settings. A model or dimensions that the stored vectors rule out are refused."""

    def loading(self, file_count: int) -> AbstractContextManager[None]:
        """Wraps a whole ingest that is about to write this many files, and clears up after crashed ones."""

    def write(self, documents: Sequence[Written]) -> set[str]:
        """Make these each document's only chunks. They are searchable on return.

        `is_current` is asked once the store has taken its turn for a document, and again if the write is
        repeated. So a writer that checks its file there never overwrites a newer revision. The documents
        that said no, or may not replace the stored revision, are left alone, and returned. The first vectors
        fix the store's dimensions.
        """

    def set_vectors(
        self, doc_id: str, revision: str, ordinals: Sequence[int], keys: Sequence[str], vectors: Vectors
    ) -> None:
        """Give chunks their vectors, a row each. Does nothing if the document is at another revision."""

    def pending(self, doc_id: str) -> list[Chunk]:
        """The document's current chunks that have no vector, in reading order."""

    def known_vectors(self, keys: Collection[str]) -> dict[str, Vectors]:
        """The vectors, at unit length, that any stored chunk has under these keys."""

    def put_records(self, records: Sequence[DocumentRecord]) -> None:
        """Write each record whose document is at that revision, which is "" where there is none.

        The chunks stay as they are. The store keeps `vector_count` itself.
        """

    def remove(self, *doc_ids: str) -> None: ...

    def records(self, doc_ids: Collection[str] | None = None) -> Iterator[DocumentRecord]:
        """All of them, or those of these documents that exist."""

    def summaries(self, where: Where | None = None) -> list[Summary]:
        """One for each record that passes, in no set order."""

    def vectors(self, doc_id: str) -> KeyedVectors:
        """Those of the document's current chunks."""

    def document(self, doc_id: str, revision: str) -> bytes | None:
        """The parsed document that was written with this revision, if that is the current one."""

    def chunks(self, doc_id: str, ordinals: range = EVERY_ORDINAL) -> list[Chunk]:
        """The document's current chunks, or a run of them, in reading order."""

    def chunk(self, chunk_id: str) -> Chunk | None:
        """The current chunk with this id."""

    def rank(self, text: str | None, vector: Vectors | None, k: int, filters: Filters) -> Rankings:
        """The best k by keyword and the best k by vector, each where its query is given."""

    def matches(
        self, text: str, order: Order, after: Position | None, count: int, filters: Filters
    ) -> list[Listed]:
        """The next keyword matches, however deep. By time, one character of a longer word is no match."""

    def sample(self, count: int, seed: int | None = None, where: Where | None = None) -> list[Chunk]: ...

    def tuning(self) -> bytes | None:
        """What `tune` saved, no older than the last call of `settings`. Cheap while it is unchanged."""

    def set_tuning(self, tuning: bytes | None) -> None: ...

    def swapped(self) -> bool:
        """True once a reindex has swapped the store since it was opened. Reads follow, and writes fail."""

    def close(self) -> None: ...
