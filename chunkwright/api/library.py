"""A store of documents, as the Python API and the commands use it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, Self, get_args
from urllib.parse import urlsplit

from chunkwright.api.keywords import check_title, takes
from chunkwright.api.store_handle import StoreHandle, locations_of
from chunkwright.cluster import through_broker
from chunkwright.embedding.tokens import locate_tokenizer, token_counter
from chunkwright.ingest.reading import check_installed
from chunkwright.model.chunk import Chunk
from chunkwright.model.declaration import Declared, Request
from chunkwright.model.document import Document, decompressed
from chunkwright.model.errors import NotFoundError, UsageError
from chunkwright.model.options import (
    CRAWL,
    INGEST,
    RECUT,
    Analyzer,
    CrawlOptions,
    KeywordOptions,
    LabelOptions,
    ReadOptions,
    RunOptions,
    SyncOptions,
)
from chunkwright.model.paths import PathLike, made_folder, path_text
from chunkwright.model.ranking import Ranking
from chunkwright.model.record import DocumentRecord, StoreSettings, StoreStatus, Summary
from chunkwright.model.report import CrawlReport, Observer, Outcome, Report, gather
from chunkwright.model.search_options import SEARCH, SearchOptions
from chunkwright.review.pages import PageSizes, Painter
from chunkwright.search import Context, Hit, Hits, pack, widen, widen_to_table
from chunkwright.search.library import search_library
from chunkwright.sources.folder.source import Folders
from chunkwright.sources.folder.walk import Walk, own_folders, walk
from chunkwright.sources.globs import make_globs
from chunkwright.sources.protocol import Source
from chunkwright.store import ServerAuth, is_url
from chunkwright.store.checks import IK_NEEDS_A_SERVER
from chunkwright.store.protocol import Spare
from chunkwright.sync.recutting import recut
from chunkwright.sync.removing import named_documents
from chunkwright.sync.run import Dispatch, Sync
from chunkwright.sync.settings import read_dictionary, resolve_settings
from chunkwright.sync.vectors import store_embedder
from chunkwright.sync.watching import repeat, watch
from chunkwright.transfer.exporting import export_store
from chunkwright.transfer.importing import add_documents, joint_settings, open_archive
from chunkwright.transfer.reindexing import Reindex, Reindexed
from chunkwright.workers.reserve import Reserve

DEFAULT_STORE = "chunkwright.db"


class Library:
    """`store` is a file, or the URL of a server's index, or one such URL for each node.

    The store is opened on first use, and only `ingest`, `crawl` and `import_from` create one. `model` is for
    a new store: one that holds vectors already uses their model, and refuses any other until it is reindexed.
    Threads can share one. It keeps up to two worker processes between calls, until it is closed.
    """

    def __init__(
        self,
        store: PathLike | Sequence[PathLike] | None = None,
        *,
        model: str | None = None,
        auth: ServerAuth | None = None,
        ranking: Ranking | None = None,
    ) -> None:
        self.ranking = ranking or Ranking()
        self._store = StoreHandle(locations_of(DEFAULT_STORE if store is None else store), auth, model)
        self._painter, self._workers = Painter(), Reserve()

    def close(self) -> None:
        self._workers.close()
        self._painter.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @takes(INGEST)
    def ingest(
        self, *paths: PathLike, broker: str | None = None, observer: Observer | None = None, **options: Any
    ) -> Report:
        """Add new files, replace edited ones, and remove those deleted from the folders named.

        A file that cannot be read raises nothing: it is in the report's `problems`.
        """
        request, observer = self._request(INGEST, options), observer or Observer()
        check_title(request, paths)
        found, dispatch = self._walk(paths, request), None
        if broker and not request.of(SyncOptions).dry_run:
            dispatch = through_broker(broker, self._store.locations, self._store.auth, request, observer)
        folders = Folders(found, request.of(LabelOptions).source)
        return Report(self._sync(folders, request, observer, dispatch), len(found.skipped))

    def watch(self, *paths: PathLike, interval: float = 2, **options: Any) -> Iterator[Report]:
        """Ingest now, and again whenever the files change. `options` are those of `ingest`.

        Only the first run raises an error, or tells the `observer`. A later one's error is a problem in its
        report, and is tried again.
        """
        request = self._request(INGEST, {name: options[name] for name in options if name in INGEST})
        return watch(partial(self._walk, paths, request), partial(self.ingest, *paths), options, interval)

    @takes(CRAWL)
    def crawl(self, *urls: str, observer: Observer | None = None, **options: Any) -> CrawlReport:
        """Store the pages and documents that these URLs lead to. A second crawl syncs, or resumes.

        A URL that fails raises nothing.
        """
        from chunkwright.sources.site.source import Sites  # no other command should wait for this

        request, observer = self._request(CRAWL, options), observer or Observer()
        sites = Sites(urls, request, self.data_folder(request.of(CrawlOptions).data), observer)
        return sites.finish(self._sync(sites, request, observer))

    def watch_sites(self, *urls: str, interval: float = 3600, **options: Any) -> Iterator[Report]:
        """Crawl now, and again `interval` seconds after each crawl ends. Otherwise as `watch`."""
        return repeat(partial(self.crawl, *urls), options, interval)

    @takes(RECUT)
    def recut(self, *, observer: Observer | None = None, **options: Any) -> Report:
        """Cut every document again to these options, from the store's own copy. No file is read."""
        request = Request(RECUT, options)
        self._store.open()
        store, model = self._store.open(create=True), self._store.model
        settings = resolve_settings(store.settings(), model, request)
        with self._workers.lend(request.of(RunOptions)) as workers:
            return Report(recut(store, settings, request, model, workers, observer or Observer()))

    def remove(self, *files: PathLike, source: str | None = None, dry_run: bool = False) -> Report:
        """Drop documents, named by path, folder, URL, `file` or `doc_id`, or else all of a `source`.

        The files themselves are not touched. If a name means nothing, nothing is removed.
        """
        with self._store.untouched() if dry_run else nullcontext(self._store.open()) as store:
            doomed = named_documents(store.summaries(), files, source and path_text(source))
        if not dry_run:
            self._store.open(create=True).remove(*(stored.doc_id for stored in doomed))
        return Report([Outcome(stored.path, "removed") for stored in doomed])

    @takes(SEARCH)
    def search(self, query: str, **options: Any) -> Hits:
        """A list of the best `k` passages that pass the filters. Its `cursor` leads to the next ones.

        A filter of None is no filter, and an empty one passes nothing. A hit holds every phrase of `require`.
        `recent` is the half-life in days of a boost for newer files. With `group`, `k` counts documents,
        and each gives up to that many passages.
        """
        wanted = Request(SEARCH, options).of(SearchOptions)
        return search_library(self._store, query, wanted, self.ranking, store_embedder)

    def widen(
        self, hit: Hit | Chunk, *, neighbours: int = 1, section: bool = False, table: bool = False
    ) -> list[Chunk]:
        """The hit's chunk with its neighbours on each side, or else with its whole section.

        With `table`, a part of a table gives one chunk that holds the whole table.
        """
        chunk = hit.chunk if isinstance(hit, Hit) else hit
        if table and chunk.table_id:
            return widen_to_table(self._store.open(), chunk, self._count_tokens)
        return widen(self._store.open(), chunk, neighbours=neighbours, section=section)

    def pack(self, passages: Iterable[Hit | Chunk], max_tokens: int) -> Context:
        """As many passages as fit, numbered for citing. Tokens are counted by the store's tokenizer."""
        return pack(passages, max_tokens, self._count_tokens)

    @property
    def _count_tokens(self) -> Callable[[str], int]:
        return token_counter(locate_tokenizer(self._store.settings().tokenizer))

    def status(self) -> StoreStatus:
        store = self._store.open()
        return StoreStatus(store.settings(), sorted(store.records(), key=lambda r: (r.source, r.file)))

    def settings(self) -> StoreSettings | None:
        return self._store.open().settings()

    def documents(self) -> list[Summary]:
        """A line for each document, by source and file. Far quicker than `status` on a large store."""
        return sorted(self._store.open().summaries(), key=lambda stored: (stored.source, stored.file))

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
        return self._store.open().chunks(self.document(doc_id).doc_id)

    def chunk(self, chunk_id: str) -> Chunk:
        if (chunk := self._store.open().chunk(chunk_id)) is None:
            raise NotFoundError(f"The store has no chunk {chunk_id}. Its file may have changed.")
        return chunk

    def sample(self, count: int = 5, *, seed: int | None = None) -> list[Chunk]:
        if count < 1:
            raise UsageError("A sample needs at least one chunk.")
        return self._store.open().sample(count, seed)

    def pages(self, doc_id: str, *, password: str | None = None) -> PageSizes:
        """Whether the file is still the one that was read, and if so the size of each page."""
        return self._painter.pages(self.document(doc_id), password)

    def page_picture(
        self, doc_id: str, page: int, *, width: int = 1200, password: str | None = None
    ) -> bytes:
        """A JPEG, at most `width` pixels wide. Raises `SourceError` if the file has moved or changed."""
        return self._painter.picture(self.document(doc_id), page, width, password)

    def data_folder(self, given: PathLike | None = None) -> Path:
        """For what is kept outside the store: beside its file, or for a server in the working directory."""
        store = self._store.locations[0]
        name = Path(urlsplit(store).path).name if is_url(store) else store
        return Path(given or f"{name}-data").expanduser().resolve()

    def export_to(self, path: PathLike, *, observer: Observer | None = None) -> Report:
        """Write the whole store to one file, which may replace only an earlier export."""
        return export_store(self._store.open(), Path(path).expanduser(), observer or Observer())

    def import_from(
        self,
        path: PathLike,
        *,
        analyzer: Analyzer | None = None,
        replace: bool = False,
        observer: Observer | None = None,
    ) -> Report:
        """Add an export's documents. One that the store has at another revision needs `replace`."""
        request, observer = Request(INGEST, {"analyzer": analyzer}), observer or Observer()
        with open_archive(Path(path).expanduser()) as archive:
            if request.over(archive.settings).analyzer == "ik" and not self._store.is_server:
                raise UsageError(f"{IK_NEEDS_A_SERVER} Give --analyzer builtin.")
            count = sum(1 for _ in archive.documents())  # so a bad file is refused before any write
            store = self._store.open(create=True)
            store.configure(joint_settings(store, archive.settings, analyzer))
            return gather(add_documents(store, archive, count, observer, overwrite=replace), 0, observer)

    def reindex(
        self,
        *,
        model: str | None = None,
        analyzer: Analyzer | None = None,
        swap: bool = False,
        back: bool = False,
        observer: Observer | None = None,
    ) -> Reindexed:
        """Build a new store beside this one, from its chunks, or bring that one up to date.

        `swap` then puts it in this one's place. `back` swaps the previous store in again.
        """
        request = Request(INGEST, {"analyzer": analyzer})
        with self._store.spares() as spares:
            run = Reindex(spares, self._store.open(), model, request, observer or Observer())
            result = run.back() if back else run.forward(swap=swap)
        if result.swapped and model:
            self._store.model = model
        return result

    def discard(self, spare: Spare) -> None:
        """Delete the `next` store, which was built and not swapped in, or the `previous` one."""
        if spare not in get_args(Spare):
            raise UsageError(f"Only the next or the previous store can be discarded, not {spare!r}.")
        with self._store.spares() as spares:
            if not spares.exists(spare):
                raise UsageError(f"There is no store at {spares.locations(spare)[0]}.")
            spares.discard(spare)

    def _request(self, accepted: Declared, options: dict[str, Any]) -> Request:
        """Wrong usage is refused here, so that it leaves no new store behind."""
        if isinstance(file := options.get("dictionary"), str | os.PathLike):
            options = options | {"dictionary": read_dictionary(file)}
        request = Request(accepted, options)
        check_installed(request.of(ReadOptions))
        if request.of(KeywordOptions).analyzer == "ik" and not self._store.is_server:
            raise UsageError(IK_NEEDS_A_SERVER)
        return request

    def _walk(self, paths: Sequence[PathLike], request: Request) -> Walk:
        own, wanted = own_folders(request.of(ReadOptions).images), request.of(SyncOptions)
        return walk(paths, own | self._store.files(), make_globs(wanted.include, wanted.exclude))

    def _sync(
        self, source: Source, request: Request, observer: Observer, dispatch: Dispatch | None = None
    ) -> list[Outcome]:
        dry_run, images = request.of(SyncOptions).dry_run, request.of(ReadOptions).images
        if images and not dry_run:
            made_folder(images)
        with (
            self._workers.lend(request.of(RunOptions)) as workers,
            self._store.to_sync(dry_run=dry_run) as store,
        ):
            settings = resolve_settings(store.settings(), self._store.model, request)
            check_installed(ReadOptions(tables=settings.tables))
            return Sync(
                store, source, settings, request, self._store.model, workers, observer, dispatch
            ).run()


def ingest_beir(library: Library, folder: PathLike, **options: Any) -> Report:
    """Sync a store with a BEIR corpus, one document a record. `options` are those of `Library.ingest`."""
    from chunkwright.evaluation.beir import unpacked_corpus

    with unpacked_corpus(library, folder) as (files, source):
        return library.ingest(files, source=source, **options)
