"""The steps of a sync, as they differ for a file that was fetched."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from chunkwright.model.record import DocumentRecord, StoreSettings, Summary
from chunkwright.pipeline.crawl.dates import modified_at
from chunkwright.pipeline.crawl.messages import Visit
from chunkwright.pipeline.crawl.originals import Originals
from chunkwright.pipeline.crawl.urls import root_of
from chunkwright.pipeline.identity import SourceFile, digest
from chunkwright.pipeline.revisions import Parsed, Sighting
from chunkwright.pipeline.sync.applying import Applier
from chunkwright.pipeline.sync.planning import Change, Planner, Refusal
from chunkwright.pipeline.sync.request import Request
from chunkwright.pipeline.workers import Failure
from chunkwright.store import Store


class PagePlanner(Planner):
    def __init__(
        self,
        store: Store,
        settings: StoreSettings,
        request: Request,
        held: Iterable[Summary],
        source: str | None,
    ) -> None:
        super().__init__(store, settings, request, str)
        self.held = {stored.path: stored for stored in held}  # as the crawl found the store
        self.originals = Originals(self.held.values())
        self.fetched: dict[str, Visit] = {}  # the batch in hand
        self.blank: set[str] = set()  # pages with nothing to read
        self._source = source
        self._sources: dict[str, Counter[str]] = defaultdict(Counter)
        for url, stored in sorted(self.held.items()):
            self._sources[root_of(url)][stored.source] += 1

    def file(self, url: str) -> SourceFile:
        """The source is no part of the id, so a URL is one document under any name."""
        if stored := self.held.get(url):
            return SourceFile(stored.doc_id, self._source or stored.source, url, url)
        usual = self._sources[root_of(url)].most_common(1)
        return SourceFile(digest(url), self._source or (usual[0][0] if usual else root_of(url)), url, url)

    def is_current(self, stored: Summary) -> bool:
        as_asked = stored.request == self.asked_for and self._source in (None, stored.source)
        return as_asked and stored.status == "ok" and not self._request.images

    def plan(self, files: Sequence[SourceFile]) -> Iterator[Change | Refusal]:
        records = self._records(file.doc_id for file in files) if files else {}
        for file in files:
            visit, stored = self.fetched[file.path], records.get(file.doc_id)
            seen = _sighting(visit, stored)
            planned = self._decide(file, seen, stored)
            if isinstance(planned, Change):
                planned = planned._replace(options=replace(planned.options, charset=visit.charset))
                if stored and planned.kind == "keep" and stored.source != file.source:
                    planned = planned._replace(kind="copy", action="updated")
            yield planned

    def _borrowing(self, change: Change) -> None:
        """A duplicate is dropped, not copied."""


class PageApplier(Applier):
    _planner: PagePlanner

    def fail(self, file: SourceFile, failure: Failure, attempt: str = "") -> None:
        """A page of nothing but pictures is an ordinary part of a site."""
        visit = self._planner.fetched.get(file.path)
        is_blank = visit and visit.path.endswith(".html") and failure.cause.startswith("empty")
        if is_blank and file.path not in self._planner.held:
            self._planner.blank.add(file.path)
        else:
            super().fail(file, failure, attempt)

    def _take(self, change: Change, parsed: Parsed, *, recognised: bool) -> None:
        url, seen, text = change.file.path, change.seen, _text_key(parsed)
        if not self._planner.originals.claim(url, seen.content_hash, text):
            return
        modified, before = parsed.document.date or seen.modified, self._planner.held.get(url)
        if text and before and before.stamp == text and (stored := self._planner.stored(change.file)):
            modified = stored.modified  # only its menus or its counter of visits have changed
        chunks = parsed.chunks
        if chunks and (modified != seen.modified or not parsed.document.title.strip()):
            title = chunks[0].title if parsed.document.title.strip() else seen.title
            chunks = [replace(chunk, modified=modified, title=title) for chunk in chunks]
        change = change._replace(seen=seen._replace(stamp=text, modified=modified))
        super()._take(change, parsed._replace(chunks=chunks), recognised=recognised)


def _sighting(visit: Visit, stored: DocumentRecord | None) -> Sighting:
    same = stored if stored and stored.content_hash == visit.content_hash else None
    stamp, modified = (same.stamp, same.modified) if same else ("", modified_at(visit.last_modified))
    return Sighting(visit.path, stamp, visit.content_hash, visit.size, modified, {}, visit.name, fetched=True)


def _text_key(parsed: Parsed) -> str:
    """The same for pages that differ only in what was set aside. Empty where there is nothing to compare."""
    document = parsed.document
    if document.file_type != "html" or not parsed.chunks:
        return ""
    return digest(document.title, document.date, [(chunk.section, chunk.text) for chunk in parsed.chunks])
