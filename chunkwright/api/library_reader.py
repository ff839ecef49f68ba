"""The half of a `Library` that reads and searches, and changes nothing."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from chunkwright.api.keywords import takes
from chunkwright.api.store_handle import StoreHandle
from chunkwright.embedding.tokens import locate_tokenizer, token_counter
from chunkwright.model.chunk import Chunk
from chunkwright.model.declaration import Request
from chunkwright.model.document import Document, decompressed
from chunkwright.model.errors import NotFoundError, SourceError, UsageError
from chunkwright.model.paths import PathLike
from chunkwright.model.ranking import Ranking
from chunkwright.model.record import DocumentRecord, StoreSettings, StoreStatus, Summary
from chunkwright.model.report import Observer, Report
from chunkwright.model.search_options import FILTERS, SEARCH, FilterOptions, SearchOptions
from chunkwright.model.where_syntax import WhereGiven, read_where
from chunkwright.review.pages import PageSizes, Painter
from chunkwright.search import Context, Hit, Hits, pack, widen, widen_to_table
from chunkwright.search.fusion import PassageScorer
from chunkwright.search.library import search_library
from chunkwright.search.request import make_filters
from chunkwright.search.tuning import stored_tuning
from chunkwright.sync.nesting import outer_records
from chunkwright.sync.trims import with_trims
from chunkwright.sync.vectors import store_embedder
from chunkwright.transfer.exporting import export_store

if TYPE_CHECKING:  # it brings in layout, which an ingest leaves to its workers
    from chunkwright.search.locating import Place, QuoteCheck

_NO_PICTURES = "Its pages are not drawn, since they would show what a transform has removed."


class LibraryReader:
    def __init__(self, store: StoreHandle, ranking: Ranking | None, reranker: PassageScorer | None) -> None:
        self.ranking, self._reranker = ranking or Ranking(), reranker
        self._store, self._painter = store, Painter(store.data_folder)

    def close(self) -> None:
        self._painter.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @takes(SEARCH)
    def search(self, /, query: str, **options: Any) -> Hits:
        """A list of the best `k` passages that pass the filters. Its `cursor` leads to the next ones.

        A filter of None is no filter, and an empty one passes nothing. A hit holds every phrase of `require`.
        `recent` is the half-life in days of a boost for newer files. With `group`, `k` counts documents,
        and each gives up to that many passages.
        """
        wanted = Request(SEARCH, options).of(SearchOptions)
        if self._reranker and options.get("rerank") is None and wanted.sort == "relevance":
            wanted = replace(wanted, rerank=True)
        hits = search_library(self._store, query, wanted, self.ranking, store_embedder, self._reranker)
        chunks = iter(self._with_trims([chunk for hit in hits for chunk in (hit.chunk, *hit.copies)]))
        hits[:] = [
            replace(hit, chunk=next(chunks), copies=tuple(islice(chunks, len(hit.copies)))) for hit in hits
        ]
        return hits

    @takes(FILTERS)
    def locate(self, /, quote: str, **filters: Any) -> "Place | None":
        """Where the stored documents have this quote, or None. The filters are those of `search`.

        It forgives spacing, width, quotation marks, hyphenation, an ellipsis and a chunk's boundary, and
        never a changed word, digit or sign.
        """
        from chunkwright.search.locating import locate

        wanted = make_filters(Request(FILTERS, filters).of(FilterOptions))
        return self._trimmed(locate(self._store.open(), quote, wanted))

    @takes(FILTERS)
    def check_quote(self, /, quote: str, **filters: Any) -> "QuoteCheck":
        """As `locate`, but a quote that is not found gets the nearest passage and its first difference."""
        from chunkwright.search.locating import check_quote

        wanted = make_filters(Request(FILTERS, filters).of(FilterOptions))
        check = check_quote(self._store.open(), quote, wanted)
        return replace(check, place=self._trimmed(check.place), nearest=self._trimmed(check.nearest))

    def _trimmed(self, place: "Place | None") -> "Place | None":
        return place and replace(place, chunks=tuple(self._with_trims(list(place.chunks))))

    def widen(
        self, hit: Hit | Chunk, *, neighbours: int = 1, section: bool = False, table: bool = False
    ) -> list[Chunk]:
        """The hit's chunk with its neighbours on each side, or else with its whole section.

        With `table`, a part of a table gives one chunk that holds the whole table.
        """
        chunk = hit.chunk if isinstance(hit, Hit) else hit
        if table and chunk.table_id:
            return self._with_trims(widen_to_table(self._store.open(), chunk, self._count_tokens))
        return self._with_trims(widen(self._store.open(), chunk, neighbours=neighbours, section=section))

    def pack(self, passages: Iterable[Hit | Chunk], max_tokens: int) -> Context:
        """As many passages as fit, numbered for citing. Tokens are counted by the store's tokenizer."""
        return pack(passages, max_tokens, self._count_tokens)

    @property
    def _count_tokens(self) -> Callable[[str], int]:
        return token_counter(locate_tokenizer(self._store.settings().tokenizer))

    def _with_trims(self, chunks: list[Chunk]) -> list[Chunk]:
        return with_trims(self._store.open(), chunks)

    def status(self) -> StoreStatus:
        store = self._store.open()
        records, settings = sorted(store.records(), key=lambda r: (r.source, r.file)), store.settings()
        tuning = stored_tuning(store, settings)
        return StoreStatus(settings, records, tuning.asked if tuning else frozenset())

    def settings(self) -> StoreSettings | None:
        return self._store.open().settings()

    def documents(self, where: WhereGiven | None = None) -> list[Summary]:
        """A line for each document, by source and file. Far quicker than `status` on a large store."""
        wanted = None if where is None else read_where(where)
        return sorted(self._store.open().summaries(wanted), key=lambda stored: (stored.source, stored.file))

    def document(self, doc_id: str) -> DocumentRecord:
        if (record := next(self._store.open().records([doc_id]), None) if doc_id else None) is None:
            raise NotFoundError(f"The store has no document {doc_id}.")
        return record

    def read(self, doc_id: str) -> Document:
        """The parsed document that the chunks were cut from. Its file is not needed."""
        record = self.document(doc_id)
        if (stored := self._store.open().document(doc_id, record.revision)) is None:
            raise NotFoundError(f"The store has no parsed copy of {record.file}. Ingest it once more.")
        return decompressed(stored, record.origin)

    def chunks(self, doc_id: str) -> list[Chunk]:
        """In reading order."""
        return self._with_trims(self._store.open().chunks(self.document(doc_id).doc_id))

    def chunk(self, chunk_id: str) -> Chunk:
        if (chunk := self._store.open().chunk(chunk_id)) is None:
            raise NotFoundError(f"The store has no chunk {chunk_id}. Its file may have changed.")
        return self._with_trims([chunk])[0]

    def sample(self, count: int = 5, *, seed: int | None = None) -> list[Chunk]:
        if count < 1:
            raise UsageError("A sample needs at least one chunk.")
        return self._with_trims(self._store.open().sample(count, seed))

    def pages(self, doc_id: str, *, password: str | None = None) -> PageSizes:
        """Whether the file is still the one that was read, and if so the size of each page."""
        if (record := self.document(doc_id)).transformed:
            return PageSizes("same", [], _NO_PICTURES)
        return self._painter.pages(outer_records(self._store.open(), record), password)

    def page_picture(
        self, doc_id: str, page: int, *, width: int = 1200, password: str | None = None
    ) -> bytes:
        """A JPEG, at most `width` pixels wide. Raises `SourceError` if the file has moved or changed."""
        if (record := self.document(doc_id)).transformed:
            raise SourceError(_NO_PICTURES)
        return self._painter.picture(outer_records(self._store.open(), record), page, width, password)

    def export_to(self, path: PathLike, *, observer: Observer | None = None) -> Report:
        """Write the whole store to one file, which may replace only an earlier export."""
        return export_store(self._store.open(), Path(path).expanduser(), observer or Observer())
