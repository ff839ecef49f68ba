"""The part of `Library` that changes what it holds."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from chunkwright.model.chunk import MetaValue
from chunkwright.model.errors import NoStoreError, UsageError
from chunkwright.model.record import Analyzer, OcrEngine, OcrMode, TableEngine
from chunkwright.pipeline.cluster import through_broker
from chunkwright.pipeline.dictionary import read_dictionary
from chunkwright.pipeline.globs import Patterns, make_globs
from chunkwright.pipeline.metadata import checked_meta
from chunkwright.pipeline.reading import made_folder, own_folders, read_options
from chunkwright.pipeline.removing import named_documents
from chunkwright.pipeline.report import Observer, Outcome, Report
from chunkwright.pipeline.settings import Requested, resolve_settings
from chunkwright.pipeline.sync import Sync
from chunkwright.pipeline.sync.request import Request
from chunkwright.pipeline.walk import PathLike, Walk, path_text, walk
from chunkwright.pipeline.watching import watch
from chunkwright.pipeline.workers import Workers
from chunkwright.store import ServerAuth, Store, is_url, open_store
from chunkwright.store.checks import IK_NEEDS_A_SERVER

SQLITE_FILE_ENDINGS = ("", "-wal", "-shm", "-journal")


class Ingesting(ABC):
    _model: str | None
    _auth: ServerAuth | None
    _locations: list[str]

    def ingest(
        self,
        *paths: PathLike,
        source: str | None = None,
        include: Patterns = (),
        exclude: Patterns = (),
        dry_run: bool = False,
        retry_failed: bool = False,
        broker: str | None = None,
        meta: Mapping[str, MetaValue] | None = None,
        vectors: bool = True,
        tokenizer: str | None = None,
        max_tokens: int | None = None,
        overlap: int | None = None,
        comments: bool | None = None,
        analyzer: Analyzer | None = None,
        dictionary: PathLike | Sequence[str] | None = None,
        jobs: int | None = None,
        timeout: float | None = None,
        max_memory: int | None = None,
        password: str | None = None,
        encoding: str | None = None,
        ocr: OcrMode | None = None,
        ocr_lang: str | None = None,
        ocr_engine: OcrEngine | None = None,
        images: PathLike | None = None,
        tables: TableEngine | None = None,
        observer: Observer | None = None,
    ) -> Report:
        """Add new files, replace edited ones, and remove those deleted from the folders named.

        A file that cannot be read raises nothing: it is in the report's `problems`.
        """
        # Wrong usage must not leave a new store behind.
        read_options(password, ocr, tables, ocr_engine, ocr_lang, encoding)
        workers = Workers(jobs, timeout, max_memory, isolated=True)
        fields = None if meta is None else checked_meta(meta)
        terms = self._terms(analyzer, dictionary)
        found = self._walk(paths, include, exclude, images)
        pictures = str(Path(images).resolve() if dry_run else made_folder(images)) if images else None
        request = Request(
            fields, vectors, ocr, ocr_engine, ocr_lang, password, pictures, retry_failed, encoding
        )
        observer, elsewhere = observer or Observer(), None
        if broker and not dry_run:
            elsewhere = through_broker(broker, self._locations, self._auth, request, observer)
        with workers, self._held_or_empty() if dry_run else nullcontext(self._open(create=True)) as store:
            asked = Requested(self._model, tokenizer, max_tokens, overlap, tables, comments, analyzer, terms)
            settings = resolve_settings(asked, store.settings())
            sync = Sync(store, settings, request, self._model, workers, observer, elsewhere=elsewhere)
            outcomes = (sync.dry_run if dry_run else sync.run)(found, source)
        # Files finish in any order, and a report must be the same for any number of workers.
        return Report(sorted(outcomes, key=lambda outcome: outcome.path), len(found.skipped))

    def watch(self, *paths: PathLike, interval: float = 2, **options: Any) -> Iterator[Report]:
        """Ingest now, and again whenever the files change. `options` are those of `ingest`.

        Only the first run raises an error, or tells the `observer`. A later one's error is a problem in its
        report, and is tried again.
        """
        if options.get("dry_run"):
            raise UsageError("--watch and --dry-run cannot be given together.")
        selection = options.get("include", ()), options.get("exclude", ()), options.get("images")
        first = partial(self.ingest, *paths, **options)
        later = partial(first, retry_failed=False, observer=None)
        return watch(partial(self._walk, paths, *selection), first, later, interval)

    def remove(self, *files: PathLike, source: str | None = None, dry_run: bool = False) -> Report:
        """Drop documents, named by path, folder, URL, `file` or `doc_id`, or else all of a `source`.

        The files themselves are not touched. If a name means nothing, nothing is removed.
        """
        doomed = named_documents(self._open().summaries(), files, source and path_text(source))
        if not dry_run:
            self._open(create=True).remove(*(stored.doc_id for stored in doomed))
        return Report([Outcome(stored.path, "removed") for stored in doomed])

    @abstractmethod
    def _open(self, *, create: bool = False) -> Store: ...

    def _terms(
        self, analyzer: Analyzer | None, dictionary: PathLike | Sequence[str] | None
    ) -> tuple[str, ...] | None:
        if analyzer == "ik" and not all(map(is_url, self._locations)):
            raise UsageError(IK_NEEDS_A_SERVER)
        return None if dictionary is None else read_dictionary(dictionary)

    def _walk(
        self, paths: Sequence[PathLike], include: Patterns, exclude: Patterns, images: PathLike | None
    ) -> Walk:
        files = [Path(place).expanduser().resolve() for place in self._locations if not is_url(place)]
        own = {Path(f"{file}{ending}") for file in files for ending in SQLITE_FILE_ENDINGS}
        return walk(paths, own | own_folders(images), make_globs(include, exclude))

    @contextmanager
    def _held_or_empty(self) -> Iterator[Store]:
        """A dry run creates no store."""
        try:
            store = self._open()
        except NoStoreError:
            with TemporaryDirectory() as scratch, closing(open_store([f"{scratch}/0"], create=True)) as empty:
                yield empty
        else:
            yield store
