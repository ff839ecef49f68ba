"""What every store does. `tests/store` holds all of them to it with one suite."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from chunkwright.model.chunk import Chunk, MetaValue
from chunkwright.model.record import DocumentRecord, StoreSettings

Vectors = NDArray[np.float32]
# By ordinal. The key is a hash of the string that was embedded.
KeyedVectors = Mapping[int, tuple[str, Vectors]]

Order = Literal["relevance", "newest", "oldest"]
Position = tuple[float, str, int]  # a store's own sort value, then the document and the ordinal

MAX_HITS = 10_000  # the most that a server returns for one search


@dataclass(frozen=True, slots=True)
class Filters:
    """Applied before the top k. A file matches by its path within the source, or by its name alone."""

    files: tuple[str, ...] = ()
    meta: dict[str, MetaValue] = field(default_factory=dict)
    types: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    since: str | None = None  # written as a chunk's `modified` is; both ends are included
    until: str | None = None
    phrases: tuple[str, ...] = ()  # as `keywords.required_phrases` gives them; a chunk must hold all
    without_documents: tuple[str, ...] = ()


class Candidate(NamedTuple):
    chunk: Chunk
    score: float  # BM25, or cosine
    stale: bool
    has_vector: bool


class Rankings(NamedTuple):
    keyword: list[Candidate]
    vector: list[Candidate]


class Listed(NamedTuple):
    candidate: Candidate
    position: Position


class Store(Protocol):
    def settings(self) -> StoreSettings | None:
        """None until `configure` is first called."""

    def configure(self, settings: StoreSettings) -> None:
        """Record the settings. A model or dimensions that the stored vectors rule out are refused."""

    def replace(self, record: DocumentRecord, chunks: Sequence[Chunk], vectors: KeyedVectors) -> None:
        """Make these the document's only chunks. They are searchable on return.

        `vectors` may cover only some chunks. The first vectors fix the store's dimensions.
        """

    def set_vectors(
        self, doc_id: str, revision: str, ordinals: Sequence[int], keys: Sequence[str], vectors: Vectors
    ) -> None:
        """Give chunks their vectors, a row each. Does nothing if the document is at another revision."""

    def pending(self, doc_id: str) -> list[Chunk]:
        """The document's current chunks that have no vector, in reading order."""

    def known_vectors(self, keys: Collection[str]) -> dict[str, Vectors]:
        """The vectors, at unit length, that any stored chunk has under these keys."""

    def put_record(self, record: DocumentRecord) -> None:
        """Write a record and leave the chunks as they are. The store keeps `vector_count` itself."""

    def remove(self, doc_id: str) -> None: ...

    def records(self) -> Iterator[DocumentRecord]: ...

    def chunks(self, doc_id: str) -> list[Chunk]:
        """The document's current chunks, in reading order."""

    def rank(self, text: str | None, vector: Vectors | None, k: int, filters: Filters) -> Rankings:
        """The best k by keyword and the best k by vector, each where its query is given."""

    def matches(
        self, text: str, order: Order, after: Position | None, count: int, filters: Filters
    ) -> list[Listed]:
        """The next keyword matches, however deep. By time, one character of a longer word is no match."""

    def sample(self, count: int, seed: int | None = None) -> list[Chunk]: ...

    def close(self) -> None: ...
