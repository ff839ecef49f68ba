"""A store of documents, as the Python API and the commands use it. These are the calls that write."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chunkwright.api.keywords import check_title, takes
from chunkwright.api.library_reader import LibraryReader
from chunkwright.api.scoped_handle import ScopedHandle, refuse_in_a_view
from chunkwright.api.store_handle import StoreHandle, locations_of
from chunkwright.api.syncing import checked_request, places, syncing
from chunkwright.cluster import through_broker
from chunkwright.embedding.objects import OwnEmbedder, OwnReranker, chosen_model
from chunkwright.evaluation.question import Question
from chunkwright.model.declaration import Request
from chunkwright.model.errors import UsageError
from chunkwright.model.options import (
    ADD,
    CRAWL,
    INGEST,
    RECUT,
    Analyzer,
    CrawlOptions,
    RunOptions,
    SyncOptions,
)
from chunkwright.model.parts import Embedder, Reranker
from chunkwright.model.paths import PathLike, path_text
from chunkwright.model.ranking import Ranking
from chunkwright.model.record import DocumentRecord
from chunkwright.model.report import CrawlReport, Observer, Outcome, Report
from chunkwright.model.where_syntax import WhereGiven, required_where
from chunkwright.sources.given import Content, checked_id, file_name
from chunkwright.sources.protocol import Source
from chunkwright.store import ServerAuth
from chunkwright.store.protocol import Spare
from chunkwright.sync.adding import add_file
from chunkwright.sync.recutting import recut
from chunkwright.sync.removing import named_documents, remove_documents
from chunkwright.sync.run import Dispatch
from chunkwright.sync.settings import resolve_settings
from chunkwright.sync.updating import update_fields
from chunkwright.sync.watching import repeat, watch
from chunkwright.transfer.importing import import_file
from chunkwright.transfer.reindexing import Reindex, Reindexed
from chunkwright.workers.reserve import Reserve

if TYPE_CHECKING:
    from chunkwright.evaluation.running import Progress
    from chunkwright.evaluation.tuning import Tuned

DEFAULT_STORE = "chunkwright.db"


class Library(LibraryReader):
    """`store` is a file, or the URL of a server's index, or one such URL for each node.

    The store is opened on first use, and only `add`, `ingest`, `crawl` and `import_from` create one. `model`
    is for a new store: one that holds vectors uses their model, and refuses any other until it is reindexed.
    `data` is the folder for what is kept outside the store, such as the copies of added files.
    An `embedder` takes the place of `model`. A `reranker` is used unless a search gives `rerank=False`.
    Threads can share one. It keeps up to two worker processes between calls, until it is closed.
    """

    def __init__(
        self,
        store: PathLike | Sequence[PathLike] | None = None,
        *,
        model: str | None = None,
        embedder: Embedder | None = None,
        reranker: Reranker | None = None,
        auth: ServerAuth | None = None,
        ranking: Ranking | None = None,
        data: PathLike | None = None,
    ) -> None:
        locations = locations_of(DEFAULT_STORE if store is None else store)
        handle = StoreHandle(locations, auth, chosen_model(model, embedder), data)
        super().__init__(handle, ranking, None if reranker is None else OwnReranker(reranker).scores)
        self._workers = Reserve()

    def close(self) -> None:
        self._workers.close()
        super().close()

    @takes(ADD)
    def add(
        self,
        /,
        data: Content,
        *,
        name: str | None = None,
        id: str | None = None,
        observer: Observer | None = None,
        **options: Any,
    ) -> DocumentRecord:
        """Store one file, from bytes, a binary stream or a path. Raises `ReadError`, and changes nothing.

        `id` becomes its `doc_id`, and a document that has it is replaced, fields and all. Without one,
        nothing is replaced. Unless there is a `transform`, a copy is kept in the data folder, to draw pages.
        """
        request, name = checked_request(self._store, ADD, options), file_name(data, name)
        doc_id = None if id is None else checked_id(id)

        def sync(given: Source) -> str | None:
            # A server's load begins with a sweep, which would list it while other threads write.
            load = nullcontext() if self._store.is_server else open_store().loading(1)
            with syncing(self._store, self._workers, given, request, observer or Observer()) as run, load:
                return run.run_alone()

        open_store = partial(self._store.open, create=True)
        return add_file(data, name, doc_id, request, self.data_folder(), open_store, sync)

    @takes(INGEST)
    def ingest(
        self, /, *paths: PathLike, broker: str | None = None, observer: Observer | None = None, **options: Any
    ) -> Report:
        """Add new files, replace edited ones, and remove those deleted from the folders named.

        A path can also be `s3://BUCKET/PREFIX`.
        A file that cannot be read raises nothing: it is in the report's `problems`.
        """
        request, observer = checked_request(self._store, INGEST, options), observer or Observer()
        check_title(request, paths)
        found, dispatch = places(self._store, paths, request), None
        if broker and found.objects:
            raise UsageError("--broker does not apply to object storage: what is fetched is read here.")
        if broker and not request.of(SyncOptions).dry_run:
            if isinstance(self._store.model, OwnEmbedder) and request.of(SyncOptions).vectors:
                raise UsageError(
                    "A broker's workers lack your embedder. Give vectors=False, and embed later."
                )
            dispatch = through_broker(broker, self._store.locations, self._store.auth, request, observer)
        runs = [self._sync(each, request, observer, dispatch) for each in found.sources(request, observer)]
        return Report([outcome for run in runs for outcome in run], found.skipped)

    def watch(self, /, *paths: PathLike, interval: float = 2, **options: Any) -> Iterator[Report]:
        """Ingest now, and again whenever the files change. `options` are those of `ingest`.

        Only the first run raises an error, or tells the `observer`. A later one's error is a problem in its
        report, and is tried again.
        """
        request = checked_request(
            self._store, INGEST, {name: options[name] for name in options if name in INGEST}
        )
        return watch(
            lambda: places(self._store, paths, request).state(),
            partial(self.ingest, *paths),
            options,
            interval,
        )

    @takes(CRAWL)
    def crawl(self, /, *urls: str, observer: Observer | None = None, **options: Any) -> CrawlReport:
        """Store the pages and documents that these URLs lead to. A second crawl syncs, or resumes.

        A URL that fails raises nothing.
        """
        from chunkwright.sources.site.source import Sites  # no other command should wait for this

        request, observer = checked_request(self._store, CRAWL, options), observer or Observer()
        sites = Sites(urls, request, self.data_folder(request.of(CrawlOptions).data), observer)
        return sites.finish(self._sync(sites, request, observer))

    def watch_sites(self, /, *urls: str, interval: float = 3600, **options: Any) -> Iterator[Report]:
        """Crawl now, and again `interval` seconds after each crawl ends. Otherwise as `watch`."""
        return repeat(partial(self.crawl, *urls), options, interval)

    @takes(RECUT)
    def recut(self, /, *, observer: Observer | None = None, **options: Any) -> Report:
        """Cut every document again to these options, from the store's own copy. No file is read."""
        request = Request(RECUT, options)
        self._store.open()
        store, model = self._store.open(create=True), self._store.model
        settings = resolve_settings(store.settings(), model, request)
        with self._workers.lend(request.of(RunOptions)) as workers, self._store.scrubbing(request):
            return Report(recut(store, settings, request, model, workers, observer or Observer()))

    def remove(
        self,
        *files: PathLike | Iterable[PathLike],
        source: str | None = None,
        where: WhereGiven | None = None,
        dry_run: bool = False,
    ) -> Report:
        """Drop documents, named by path, folder, URL, `file` or `doc_id`, or else by `source` and `where`.

        The files themselves are not touched. If a name means nothing, nothing is removed. Names may come in a
        list, and an empty one removes nothing.
        """
        wanted = None if where is None else required_where(where)
        with self._store.untouched() if dry_run else nullcontext(self._store.open()) as store:
            doomed = named_documents(store, files, source and path_text(source), wanted)
            writable = store if dry_run else self._store.open(create=True)
            report = remove_documents(writable, doomed, self.data_folder(), dry_run=dry_run)
        if doomed and not dry_run:
            self._store.scrub()
        return report

    def update_meta(self, doc_id: str, fields: Mapping[str, object]) -> DocumentRecord:
        """Merge these into a document's fields, where None deletes one. Nothing is parsed or embedded.

        The change stands until a run or a sidecar gives that field a new value.
        """
        self.document(doc_id)  # so that a slip makes no store
        return update_fields(self._store.open(create=True), doc_id, fields)

    def tune(
        self, questions: PathLike | Sequence[Question], *, progress: "Progress" = lambda asked, stage: asked
    ) -> "Tuned":
        """Learn from labelled questions how to order hybrid hits, in place of any earlier tuning.

        The result is kept only if it clearly helps questions that were left out of the fit.
        """
        from chunkwright.evaluation.reading import given_questions
        from chunkwright.evaluation.tuning import tune

        asked, _ = given_questions(questions), self._store.settings()  # so that a slip makes no store
        return tune(self._store.open(create=True), asked, self._store.model, self.ranking, progress)

    def reset_tuning(self) -> bool:
        """Drop what `tune` learnt. Returns whether there was any."""
        self.settings()
        if was_tuned := self._store.open().tuning() is not None:
            self._store.open(create=True).set_tuning(None)
        return was_tuned

    def scoped(self, where: WhereGiven) -> "Library":
        """A view through which no call sees or changes a document that does not pass. It need not be closed.

        Its `add` gives a document the fields that `where` fixes. It refuses to sync, import, reindex or
        change the store's settings.
        """
        return LibraryView(self, where)

    def data_folder(self, given: PathLike | None = None) -> Path:
        """For what is kept outside the store: beside its file, or for a server in the working directory."""
        return self._store.data_folder(given)

    def import_from(
        self,
        path: PathLike,
        *,
        analyzer: Analyzer | None = None,
        replace: bool = False,
        observer: Observer | None = None,
    ) -> Report:
        """Add an export's documents. One that the store has at another revision needs `replace`."""
        file, open_store = Path(path).expanduser(), partial(self._store.open, create=True)
        return import_file(
            file,
            open_store,
            analyzer,
            observer or Observer(),
            overwrite=replace,
            to_server=self._store.is_server,
        )

    def reindex(
        self,
        *,
        model: str | None = None,
        embedder: Embedder | None = None,
        analyzer: Analyzer | None = None,
        swap: bool = False,
        back: bool = False,
        observer: Observer | None = None,
    ) -> Reindexed:
        """Build a new store beside this one, from its chunks, or bring that one up to date.

        `swap` then puts it in this one's place. `back` swaps the previous store in again.
        """
        request, wanted = Request(INGEST, {"analyzer": analyzer}), chosen_model(model, embedder)
        with self._store.spares() as spares:
            run = Reindex(spares, self._store.open(), wanted, request, observer or Observer())
            result = run.back() if back else run.forward(swap=swap)
        if result.swapped and wanted:
            self._store.model = wanted
        return result

    def discard(self, spare: Spare) -> None:
        """Delete the `next` store, which was built and not swapped in, or the `previous` one."""
        self._store.discard(spare)

    def _sync(
        self, source: Source, request: Request, observer: Observer, dispatch: Dispatch | None = None
    ) -> list[Outcome]:
        with syncing(self._store, self._workers, source, request, observer, dispatch) as sync:
            return sync.run()


class LibraryView(Library):
    """Its calls are the library's own, on a confined store. It borrows the connection and the workers."""

    _store: ScopedHandle

    def __init__(self, library: Library, where: WhereGiven) -> None:
        vars(self).update(vars(library), _store=ScopedHandle(library._store, required_where(where)))

    def close(self) -> None:
        """The library stays open."""

    def add(self, /, data: Content, *, id: str | None = None, **options: Any) -> DocumentRecord:
        if id is not None:  # the store would refuse it too, but only once its pictures had been saved
            self._store.refuse_taken(checked_id(id))
        options["meta"] = self._store.with_fixed_fields(options.get("meta"))
        return super().add(data, id=id, **options)

    # A sync reads folders and state that are not the scope's, and a broker's workers open the whole store.
    ingest = watch = crawl = watch_sites = import_from = tune = reset_tuning = refuse_in_a_view
