"""The part of `Library` that crawls sites."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from chunkwright.model.chunk import MetaValue
from chunkwright.model.errors import UsageError
from chunkwright.model.record import Analyzer, OcrEngine, OcrMode, TableEngine
from chunkwright.pipeline.crawl.bounds import Bounds
from chunkwright.pipeline.globs import Patterns
from chunkwright.pipeline.identity import source_name
from chunkwright.pipeline.ingesting import Ingesting
from chunkwright.pipeline.metadata import checked_meta
from chunkwright.pipeline.reading import made_folder, read_options
from chunkwright.pipeline.report import Observer, Report
from chunkwright.pipeline.settings import Requested, resolve_settings
from chunkwright.pipeline.sync.request import Request
from chunkwright.pipeline.walk import PathLike, path_text
from chunkwright.pipeline.watching import repeat
from chunkwright.pipeline.workers import Workers
from chunkwright.store import is_url

if TYPE_CHECKING:
    from chunkwright.pipeline.crawl.verdicts import CrawlReport

_USUAL = Bounds()


class Crawling(Ingesting):
    def crawl(
        self,
        *urls: str,
        domains: str | Sequence[str] = (),
        rate: float = _USUAL.rate,
        max_depth: int = _USUAL.max_depth,
        max_pages: int = _USUAL.max_pages,
        max_size: float = _USUAL.max_size,
        fetch_timeout: float = _USUAL.fetch_timeout,
        site_ca_file: PathLike | None = None,
        data: PathLike | None = None,
        source: str | None = None,
        include: Patterns = (),
        exclude: Patterns = (),
        dry_run: bool = False,
        retry_failed: bool = False,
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
    ) -> "CrawlReport":
        """Store the pages and documents that these URLs lead to. A second crawl syncs, or resumes.

        The options from `source` on are those of `ingest`. A URL that fails raises nothing.
        """
        # No other command should wait for these.
        from chunkwright.pipeline.crawl.fetcher import Fetcher
        from chunkwright.pipeline.crawl.messages import Orders
        from chunkwright.pipeline.crawl.scope import make_scope
        from chunkwright.pipeline.crawl.state import State, scratch_state, sound_state, state_errors
        from chunkwright.pipeline.crawl.sync import SiteSync

        if find_spec("scrapy") is None:
            raise UsageError("Crawling needs an extra: pip install 'chunkwright[crawl]'")
        # Wrong usage must not leave a new store behind.
        scope, source = make_scope(urls, domains, include, exclude), source_name(source)
        bounds = Bounds(rate, max_depth, max_pages, max_size, fetch_timeout)
        trusted = _trusted(site_ca_file) if site_ca_file else None
        read_options(password, ocr, tables, ocr_engine, ocr_lang, encoding)
        terms = self._terms(analyzer, dictionary)
        asked = Requested(self._model, tokenizer, max_tokens, overlap, tables, comments, analyzer, terms)
        workers = Workers(jobs, timeout, max_memory, isolated=True)
        fields = None if meta is None else checked_meta(meta)
        pictures = str(Path(images).resolve() if dry_run else made_folder(images)) if images else None
        request = Request(
            fields, vectors, ocr, ocr_engine, ocr_lang, password, pictures, retry_failed, encoding
        )
        with (
            workers,
            self._held_or_empty() if dry_run else nullcontext(self._open(create=True)) as store,
            TemporaryDirectory(prefix="chunkwright-crawl-") as spool,
        ):
            settings = resolve_settings(asked, store.settings())
            sync = SiteSync(
                store,
                settings,
                request,
                self._model,
                workers,
                observer or Observer(),
                scope=scope,
                source=source,
                dry_run=dry_run,
            )
            stored, folder = sync.prepare(), self.data_folder(data)
            state = scratch_state(folder, Path(spool)) if dry_run else sound_state(made_folder(folder))
            with closing(Fetcher(Orders(scope, bounds, stored, state, spool), trusted)) as fetcher:
                report = sync.crawl(fetcher)
            with state_errors(), closing(State(state, scope)) as remembered:
                remembered.finish()
        return report

    def watch_sites(self, *urls: str, interval: float = 3600, **options: Any) -> Iterator[Report]:
        """Crawl now, and again `interval` seconds after each crawl ends. Otherwise as `watch`."""
        if options.get("dry_run"):
            raise UsageError("--watch and --dry-run cannot be given together.")
        first = partial(self.crawl, *urls, **options)
        return repeat(first, partial(first, retry_failed=False, observer=None), interval)

    def data_folder(self, given: PathLike | None = None) -> Path:
        """For what is kept outside the store: beside its file, or for a server in the working directory."""
        store = self._locations[0]
        name = Path(urlsplit(store).path).name if is_url(store) else store
        return Path(given or f"{name}-data").expanduser().resolve()


def _trusted(ca_file: PathLike) -> str:
    import ssl

    file = Path(ca_file).expanduser().resolve()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(file)
    except OSError as error:
        raise UsageError(f"--site-ca-file {path_text(ca_file)} gives no certificates: {error}") from error
    return str(file)
