"""Lists what the fetching process finds, while that goes on fetching."""

import ssl
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

from chunkwright.model.chunk import digest
from chunkwright.model.declaration import Request
from chunkwright.model.document import Document
from chunkwright.model.errors import UsageError
from chunkwright.model.options import CrawlOptions, LabelOptions, ReadOptions, SyncOptions
from chunkwright.model.paths import is_web, made_folder, path_text
from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.model.report import CrawlReport, Observer, Outcome
from chunkwright.sources.protocol import Item, Listing, Run, Snapshot, Source
from chunkwright.sources.site.answers import ALL_GONE, Answers, Originals, is_alive
from chunkwright.sources.site.process import CrawlProcess
from chunkwright.sources.site.responses import header_time
from chunkwright.sources.site.state import (
    FILE_NAME,
    CrawlPlan,
    CrawlState,
    Visit,
    scratch_state,
    sound_state,
    state_errors,
)
from chunkwright.sources.site.urls import make_scope, root_of
from chunkwright.workers.folders import temporary_folder


class Sites(Source):
    """A web page's stamp is the hash of its text, by which duplicates are told."""

    keeps_copies = False

    def __init__(self, urls: Sequence[str], request: Request, data: Path, observer: Observer) -> None:
        if not all(map(find_spec, ("httpx", "protego"))):
            raise UsageError("Crawling needs an extra: pip install 'chunkwright[crawl]'")
        options, sync = request.of(CrawlOptions), request.of(SyncOptions)
        self._scope = make_scope(urls, options.domains, sync.include, sync.exclude)
        if options.site_ca_file:
            _check_certificates(options.site_ca_file)
        self._name, self._encoding = request.of(LabelOptions).source, request.of(ReadOptions).encoding
        self._options, self._is_dry, self._data, self._observer = options, sync.dry_run, data, observer
        self._held: dict[str, Summary] = {}  # by URL
        self._usual_names: dict[str, Counter[str]] = defaultdict(Counter)  # of each site's documents
        self._visits: dict[str, Visit] = {}  # of the latest listing
        self._dates: dict[str, str] = {}  # as the store has them, for those visits
        self._blank: set[str] = set()
        self._originals, self._answers = Originals(()), Answers(self._scope, ())

    def listings(self, run: Run) -> Generator[Listing, None, None]:
        yield Listing()  # settings that cannot work are refused before the first request
        known = self._note_stored(run)
        with temporary_folder() as spool:
            data = self._data
            state = scratch_state(data, Path(spool)) if self._is_dry else sound_state(made_folder(data))
            plan = CrawlPlan(self._scope, self._options, self._encoding, known, state, spool)
            with closing(CrawlProcess(plan)) as process:
                yield from self._listed(process.batches(run.meanwhile))
                for limit in process.limits_met:
                    self._observer.notice(limit)
                # Nothing is removed before this point, which a crawl that is cut short does not reach.
                gone, doubts = self._truly_gone(process)
                for url in gone:
                    self._originals.release(url)
                while replacements := self._originals.replacements():
                    yield from self._listed(process.refetch(replacements))
        yield self._last_listing({*gone, *self._answers.stored("withdrawn")}, doubts, run.outcomes)

    def open(self, item: Item, stored: DocumentRecord | None) -> Snapshot:
        visit = self._visits[item.path]
        if stored:
            self._dates[item.path] = stored.modified
        same = stored if stored and stored.content_hash == visit.content_hash else None
        stamp, modified = (same.stamp, same.modified) if same else ("", _modified_at(visit.last_modified))
        size = same.file_size if same else visit.size
        facts = visit.path, stamp, visit.content_hash, size, modified
        return Snapshot(*facts, {}, visit.name, visit.charset, visit.sheets)

    def accept(self, item: Item, snapshot: Snapshot, document: Document, text_hash: str) -> Snapshot | None:
        text = text_hash if document.file_type == "html" else ""
        if not self._originals.claim(item.path, snapshot.content_hash, text):
            return None
        modified, before = document.date or snapshot.modified, self._held.get(item.path)
        if text and before and before.stamp == text:  # only its menus or its counter of visits have changed
            modified = self._dates.get(item.path, modified)
        return snapshot._replace(stamp=text, modified=modified)

    def excuses_emptiness(self, item: Item) -> bool:
        """A page of nothing but pictures is an ordinary part of a site."""
        if self._visits[item.path].path.endswith(".html") and item.path not in self._held:
            self._blank.add(item.path)
        return item.path in self._blank

    def finish(self, outcomes: Iterable[Outcome]) -> CrawlReport:
        """Until now the same crawl would resume, as it must while only its vectors are still owed."""
        if not self._is_dry:
            with state_errors(), closing(CrawlState(str(self._data / FILE_NAME), self._scope)) as state:
                state.finish()
        duplicates = self._originals.duplicates()
        kept = [each for each in outcomes if each.path in self._held or each.path not in duplicates]
        skipped = self._answers.skipped() + len(self._blank)
        return CrawlReport(kept, skipped, self._answers.broken(), duplicates)

    def _note_stored(self, run: Run) -> dict[str, str]:
        """Returns what the crawler must know of the store."""
        self._held = {stored.path: stored for stored in run.held if is_web(stored.path)}
        for url, stored in sorted(self._held.items()):
            self._usual_names[root_of(url)][stored.source] += 1
        ours = {url: self._held[url] for url in sorted(self._held) if self._is_ours(url)}
        self._originals, self._answers = Originals(self._held.values()), Answers(self._scope, set(ours))
        return {
            url: stored.content_hash
            if run.is_as_asked(stored) and self._name in (None, stored.source)
            else ""
            for url, stored in ours.items()
        }

    def _is_ours(self, url: str) -> bool:
        return self._scope.covers(url) and self._scope.wants(url)

    def _listed(self, batches: Iterable[Sequence[Visit]]) -> Iterator[Listing]:
        for batch in batches:
            # Of duplicates that arrive together, the one that is stored wins, or else the plainest URL.
            visits = sorted(batch, key=lambda visit: (visit.url not in self._held, len(visit.url), visit.url))
            self._visits, self._dates = {visit.url: visit for visit in visits if self._is_original(visit)}, {}
            yield Listing([self._item(visit.url, visit.content_hash) for visit in self._visits.values()])

    def _item(self, url: str, content_hash: str = "") -> Item:
        """The source is no part of the id, so a URL is one document under any name."""
        if stored := self._held.get(url):
            stamp = stored.stamp if stored.content_hash == content_hash else None
            return Item(stored.doc_id, self._name or stored.source, url, url, stamp)
        usual = self._usual_names[root_of(url)].most_common(1)
        return Item(digest(url), self._name or (usual[0][0] if usual else root_of(url)), url, url)

    def _is_original(self, visit: Visit) -> bool:
        """Whether it has content that no other URL holds."""
        self._answers.note(visit)
        url, stored = visit.url, self._held.get(visit.url)
        if visit.kind == "withdrawn" or visit.permanent:
            self._originals.release(url)
        if visit.kind not in ("content", "same"):
            return False
        if stored and stored.content_hash == visit.content_hash:
            return self._originals.claim(url, stored.content_hash, stored.stamp)
        if visit.kind == "same":
            self._originals.lose(url, visit.content_hash)
        return visit.kind == "content" and self._originals.claim(url, visit.content_hash)

    def _truly_gone(self, process: CrawlProcess) -> tuple[list[str], list[Outcome]]:
        """A 404 is believed only if a page of its site that answered earlier still does."""
        gone, live_urls = self._answers.stored("gone"), self._answers.live_urls
        roots = set(map(root_of, gone))
        asked = process.refetch([live_urls[root] for root in sorted(roots & live_urls.keys())])
        well = {root_of(visit.url) for batch in asked for visit in batch if is_alive(visit)}
        doubts = [Outcome.failure(root, ALL_GONE) for root in sorted(roots - well)]
        return [url for url in gone if root_of(url) in well], doubts

    def _last_listing(self, doomed: set[str], doubts: list[Outcome], outcomes: Sequence[Outcome]) -> Listing:
        duplicates = self._originals.duplicates()
        # New URLs that were written before a stored one proved to have their content.
        overtaken = {each.path for each in outcomes if each.path in duplicates} - self._held.keys()
        present = {each.path for each in outcomes if each.status != "failed"} - overtaken
        present |= {url for url, stored in self._held.items() if stored.status != "failed"}
        replaced, kept = self._answers.replaced(present - doomed, duplicates)
        doomed.update(replaced)
        stale = {url: cause for url, cause in (self._answers.stale() | kept).items() if url not in doomed}
        return Listing(
            gone=list(map(self._item, sorted(doomed | overtaken))),
            unavailable={self._item(url): cause for url, cause in stale.items()},
            problems=doubts + [failure for failure in self._answers.failures() if failure.path not in stale],
        )


def _modified_at(last_modified: str) -> str:
    """Now, where the server names no time that has been. Servers write the epoch for "unknown"."""
    now, stated = datetime.now(UTC).replace(microsecond=0), header_time(last_modified)
    return (stated if stated and stated.year > 1970 and stated < now else now).isoformat()


def _check_certificates(file: str) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(file)
    except OSError as error:
        raise UsageError(f"--site-ca-file {path_text(file)} gives no certificates: {error}") from error
