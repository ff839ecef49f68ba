"""Brings a store into line with what the fetching process finds, while that goes on fetching."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext

from chunkwright.model.record import StoreSettings
from chunkwright.pipeline.crawl.fetcher import Fetcher
from chunkwright.pipeline.crawl.messages import Visit
from chunkwright.pipeline.crawl.scope import Scope
from chunkwright.pipeline.crawl.storing import PageApplier, PagePlanner
from chunkwright.pipeline.crawl.urls import root_of
from chunkwright.pipeline.crawl.verdicts import ALL_GONE, Answers, CrawlReport, is_alive
from chunkwright.pipeline.identity import is_web
from chunkwright.pipeline.report import Observer, Outcome
from chunkwright.pipeline.sync import Sync
from chunkwright.pipeline.sync.removal import Removals
from chunkwright.pipeline.sync.request import Request
from chunkwright.pipeline.sync.survey import Survey, preview
from chunkwright.pipeline.workers import Failure, Workers
from chunkwright.store import Store
from chunkwright.store.checks import merge_settings


class SiteSync(Sync):
    _planner: PagePlanner

    def __init__(
        self,
        store: Store,
        settings: StoreSettings,
        request: Request,
        model: str | None,
        workers: Workers,
        observer: Observer,
        *,
        scope: Scope,
        source: str | None,
        dry_run: bool,
    ) -> None:
        super().__init__(store, settings, request, model, workers, observer)
        held = (stored for stored in store.summaries() if is_web(stored.path))
        self._planner = PagePlanner(store, settings, request, held, source)
        self._applier = PageApplier(store, self._planner, request, self._vectoriser, self._results, observer)
        self._held, self._originals = self._planner.held, self._planner.originals
        self._ours = {url for url in self._held if scope.covers(url) and scope.wants(url)}
        self._answers, self._is_dry = Answers(scope, self._ours), dry_run

    def prepare(self) -> dict[str, str]:
        """Settles the settings, and returns what the fetcher must know of the store."""
        if self._is_dry:
            merge_settings(self._store.settings(), self._settings)
        else:
            self._configure()
        ours = (self._held[url] for url in sorted(self._ours))
        return {
            stored.path: stored.content_hash if self._planner.is_current(stored) else "" for stored in ours
        }

    def crawl(self, fetcher: Fetcher) -> CrawlReport:
        with nullcontext() if self._is_dry else self._store.loading(0):
            self._take(fetcher.batches(self._vectoriser.advance))
            for limit in fetcher.limits_met:
                self._observer.notice(limit)
            # Nothing is removed before this point, which a crawl that is cut short does not reach.
            gone = self._truly_gone(fetcher)
            for url in gone:
                self._originals.release(url)
            while heirs := self._originals.heirs():
                self._take(fetcher.again(heirs))
            self._drop_overtaken()
            self._settle({*gone, *self._answers.stored("withdrawn")})
            self._results.finish_embedding(self._vectoriser)
        outcomes = sorted(self._results.outcomes, key=lambda outcome: outcome.path)
        skipped = self._answers.skipped() + len(self._planner.blank)
        return CrawlReport(outcomes, skipped, self._answers.broken(), self._originals.duplicates())

    def _take(self, batches: Iterable[Sequence[Visit]]) -> None:
        for batch in batches:
            # Of duplicates that arrive together, the one that is stored wins, or else the plainest URL.
            visits = sorted(batch, key=lambda visit: (visit.url not in self._held, len(visit.url), visit.url))
            self._planner.fetched = {visit.url: visit for visit in visits if self._is_to_be_read(visit)}
            files = list(map(self._planner.file, self._planner.fetched))
            plan = list(self._planner.plan(files))
            if self._is_dry:
                surveyed = Survey(files, [], plan, Removals([], [], []))
                self._results.tell(*preview(self._store, surveyed, vectors=self._request.vectors))
            elif plan:
                self._apply(plan)
        self._planner.fetched = {}

    def _is_to_be_read(self, visit: Visit) -> bool:
        self._answers.note(visit)
        url, stored = visit.url, self._held.get(visit.url)
        if visit.kind == "withdrawn" or visit.permanent:
            self._originals.release(url)
        if visit.kind not in ("content", "same"):
            return False
        if not (stored and stored.content_hash == visit.content_hash):
            if visit.kind == "same":
                self._originals.lose(url, visit.content_hash)
            return visit.kind == "content" and self._originals.claim(url, visit.content_hash)
        if not self._originals.claim(url, stored.content_hash, stored.stamp):
            return False
        if not self._planner.is_current(stored):
            return True
        if self._is_dry:
            surveyed = Survey([], [stored], [], Removals([], [], []))
            self._results.tell(*preview(self._store, surveyed, vectors=self._request.vectors))
        else:
            self._results.unchanged([stored])
        return False

    def _truly_gone(self, fetcher: Fetcher) -> list[str]:
        """A 404 is believed only if a page of its site that answered earlier still does."""
        gone, witnesses = self._answers.stored("gone"), self._answers.witnesses
        roots = set(map(root_of, gone))
        asked = fetcher.again([witnesses[root] for root in sorted(roots & witnesses.keys())])
        well = {root_of(visit.url) for batch in asked for visit in batch if is_alive(visit)}
        self._results.tell(*(Outcome.failure(root, ALL_GONE) for root in sorted(roots - well)))
        return [url for url in gone if root_of(url) in well]

    def _drop_overtaken(self) -> None:
        """New URLs that were written before a stored one proved to have their content."""
        outcomes, new = self._results.outcomes, self._originals.duplicates().keys() - self._held.keys()
        if written := [outcome.path for outcome in outcomes if outcome.path in new]:
            outcomes[:] = [outcome for outcome in outcomes if outcome.path not in new]
            if not self._is_dry:
                self._store.remove(*(self._planner.file(url).doc_id for url in written))

    def _settle(self, doomed: set[str]) -> None:
        written = {outcome.path for outcome in self._results.outcomes if outcome.status != "failed"}
        present = written | {url for url, stored in self._held.items() if stored.status != "failed"}
        replaced, kept = self._answers.replaced(present - doomed, self._originals.duplicates())
        doomed.update(replaced)
        stale = {url: cause for url, cause in (self._answers.stale() | kept).items() if url not in doomed}
        for url, cause in stale.items():
            if self._is_dry:
                self._results.tell(Outcome.failure(url, cause, stale=True))
            else:
                self._applier.fail(self._planner.file(url), Failure(cause))
        self._results.tell(*(failure for failure in self._answers.failures() if failure.path not in stale))
        if self._is_dry:
            self._results.tell(*(Outcome(url, "removed") for url in doomed))
        else:
            self._remove([self._held[url] for url in sorted(doomed)])
