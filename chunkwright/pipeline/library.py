"""A store of documents, as the Python API and the commands use it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from chunkwright.ingest.options import OcrMode
from chunkwright.model.chunk import Chunk, MetaValue
from chunkwright.model.errors import UsageError
from chunkwright.model.record import Analyzer, OcrEngine, TableEngine
from chunkwright.pipeline.dictionary import read_dictionary
from chunkwright.pipeline.metadata import checked_meta
from chunkwright.pipeline.reading import made_folder, own_folders, read_options
from chunkwright.pipeline.recognition import OcrRequest
from chunkwright.pipeline.report import Observer, Report, gather
from chunkwright.pipeline.searching import Searching
from chunkwright.pipeline.settings import Requested, resolve_settings
from chunkwright.pipeline.status import StoreStatus
from chunkwright.pipeline.sync import Sync
from chunkwright.pipeline.vectors import Vectoriser
from chunkwright.pipeline.walk import PathLike, walk
from chunkwright.pipeline.workers import checked_limits, worker_count
from chunkwright.store import ServerAuth, Store, is_url, open_store
from chunkwright.store.checks import IK_NEEDS_A_SERVER

DEFAULT_STORE = "chunkwright.db"
SQLITE_FILE_ENDINGS = ("", "-wal", "-shm", "-journal")


class Library(Searching):
    """`store` is a file, or the URL of a server's index, or one such URL for each node.

    The store is opened on first use, and only `ingest` creates one. `model` is for a new store:
    one that holds vectors already uses their model, and refuses any other.
    """

    def __init__(
        self,
        store: PathLike | Sequence[PathLike] | None = None,
        *,
        model: str | None = None,
        auth: ServerAuth | None = None,
    ) -> None:
        store = DEFAULT_STORE if store is None else store
        places = [store] if isinstance(store, str | os.PathLike) else store
        self._locations = [os.fspath(place) for place in places]
        self._model = model
        self._auth = auth
        self._store: Store | None = None
        self._writable = False

    def ingest(
        self,
        *paths: PathLike,
        source: str | None = None,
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
        read_options(password, ocr, tables, ocr_engine, ocr_lang)
        workers = worker_count(jobs)
        fields = None if meta is None else checked_meta(meta)
        terms = None if dictionary is None else read_dictionary(dictionary)
        if analyzer == "ik" and not all(map(is_url, self._locations)):
            raise UsageError(IK_NEEDS_A_SERVER)
        limits = checked_limits(timeout, max_memory)
        found = walk(paths, exclude=self._own_files() | own_folders(images))
        picture_root = made_folder(images) if images else None
        store = self._open(create=True)
        requested = Requested(self._model, tokenizer, max_tokens, overlap, tables, comments, analyzer, terms)
        settings = resolve_settings(requested, store.settings())
        options = read_options(password, ocr, settings.tables, ocr_engine, ocr_lang)
        request = OcrRequest(ocr, ocr_engine, options.ocr_languages)
        observer = observer or Observer()
        vectoriser = Vectoriser(store, settings, self._model, observer)
        sync = Sync(
            store,
            settings,
            options,
            request,
            picture_root,
            fields,
            vectoriser,
            vectors,
            workers,
            limits,
            observer,
        )
        return gather(sync.run(found, source), len(found.skipped), observer)

    def sample(self, count: int = 5, *, seed: int | None = None) -> list[Chunk]:
        if count < 1:
            raise UsageError("A sample needs at least one chunk.")
        return self._open().sample(count, seed)

    def status(self) -> StoreStatus:
        store = self._open()
        return StoreStatus(store.settings(), sorted(store.records(), key=lambda r: (r.source, r.file)))

    def close(self) -> None:
        if self._store:
            self._store.close()
            self._store = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _open(self, *, create: bool = False) -> Store:
        if self._store is None or (create and not self._writable):
            self.close()
            self._store, self._writable = open_store(self._locations, create=create, auth=self._auth), create
        return self._store

    def _own_files(self) -> set[Path]:
        files = [Path(place).expanduser().resolve() for place in self._locations if not is_url(place)]
        return {Path(f"{file}{ending}") for file in files for ending in SQLITE_FILE_ENDINGS}
