"""Brings a store into line with the files that a walk found."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from chunkwright.embedding.tokens import locate_tokenizer
from chunkwright.model.record import StoreSettings, Summary
from chunkwright.pipeline.identity import SourceFile
from chunkwright.pipeline.report import Observer, Outcome
from chunkwright.pipeline.sync.applying import Applier
from chunkwright.pipeline.sync.parsing import ParseJobs, costliest_first
from chunkwright.pipeline.sync.planning import FILES_A_STEP, Change, Planner, Refusal
from chunkwright.pipeline.sync.request import Request
from chunkwright.pipeline.sync.results import Results
from chunkwright.pipeline.sync.survey import preview, survey, without_twins
from chunkwright.pipeline.vectors import Vectoriser
from chunkwright.pipeline.walk import Walk, path_text
from chunkwright.pipeline.workers import Failure, Workers
from chunkwright.store import Store
from chunkwright.store.checks import merge_settings
from chunkwright.store.paging import pages

MAX_READINGS = 4
RESTLESS = Failure("changing: it was written to each time that it was read; the next run tries again")

Aliases = Mapping[str, list[str]]  # for a document, those that hold its file as it was reached another way
# Syncs these files on other machines, and yields an outcome for each.
Elsewhere = Callable[[Sequence[SourceFile], Aliases], Iterator[Outcome]]


class Sync:
    """One run. Each outcome is told to the observer as it happens, and all are returned at the end.

    `model` is the one that the user named, and `locate` says where this machine finds a path.
    """

    def __init__(
        self,
        store: Store,
        settings: StoreSettings,
        request: Request,
        model: str | None,
        workers: Workers,
        observer: Observer,
        *,
        locate: Callable[[str], str] = str,
        elsewhere: Elsewhere | None = None,
    ) -> None:
        self._store, self._settings, self._request = store, settings, request
        self._workers, self._observer, self._elsewhere = workers, observer, elsewhere
        self._planner = Planner(store, settings, request, locate)
        self._vectoriser = Vectoriser(store, settings, model, observer)
        self._results = Results(observer, self._vectoriser.expect if request.vectors else None)
        self._applier = Applier(store, self._planner, request, self._vectoriser, self._results, observer)

    def run(self, found: Walk, source: str | None) -> list[Outcome]:
        files, unchanged, plan, removals = survey(self._store, self._planner, found, source)
        self._observer.started(len(files))
        self._configure()
        self._results.tell(*found.failures(), *removals.withheld)
        with self._store.loading(len(plan) + len(removals.deleted)):
            # These go first: once their neighbours are recorded at the new place, they look like strangers.
            self._remove(removals.left_behind)
            self._results.unchanged(unchanged)
            self._apply(plan)
            # Only now, so that a renamed file can be found all the while, and lends its chunks.
            self._remove(removals.deleted)
            if self._elsewhere:
                self._send([file for file in files if file.doc_id in self._results.lacking])
            else:
                self._results.finish_embedding(self._vectoriser)
        return self._results.outcomes

    def dry_run(self, found: Walk, source: str | None) -> list[Outcome]:
        merge_settings(self._store.settings(), self._settings)
        surveyed = survey(self._store, self._planner, found, source)
        self._observer.started(len(surveyed.files))
        self._results.tell(*found.failures(), *preview(self._store, surveyed, vectors=self._request.vectors))
        return self._results.outcomes

    def files(
        self, files: Sequence[SourceFile], aliases: Aliases | None = None, *, recognise: bool = True
    ) -> list[Outcome]:
        """Sync these as they are now. Unless it may `recognise`, a file that needs OCR is `deferred`."""
        self._planner.aliases.update(aliases or {})
        self._apply(list(self._planner.plan(files)), recognise=recognise)
        self._results.finish_embedding(self._vectoriser)
        return self._results.outcomes

    def fail(self, file: SourceFile, cause: str) -> Outcome:
        """Put a file on the failure list, where it stays until it changes or is retried on request."""
        [planned] = self._planner.plan([file])
        attempt = self._planner.attempt(planned) if isinstance(planned, Change) else planned.attempt
        self._applier.fail(file, Failure(cause, fatal=True), attempt)
        return self._results.outcomes[-1]

    def _configure(self) -> None:
        """New settings that cannot work are refused here, before anything is written."""
        stored = self._store.settings()
        settings = merge_settings(stored, self._settings)
        if settings == stored:
            return
        locate_tokenizer(settings.tokenizer)
        if self._request.vectors and not self._elsewhere:
            self._vectoriser.embedder()
        self._store.configure(settings)

    def _apply(self, plan: Sequence[Change | Refusal], *, recognise: bool = True) -> None:
        plan, twins = without_twins(plan)
        again = self._round(plan, recognise) + twins
        for _ in range(MAX_READINGS - 1):
            again = self._round(list(self._planner.plan(again)), recognise)
        for file in again:
            self._applier.fail(file, RESTLESS)

    def _round(self, plan: Sequence[Change | Refusal], recognise: bool) -> list[SourceFile]:
        changes = [each for each in plan if isinstance(each, Change)]
        for refusal in (each for each in plan if isinstance(each, Refusal)):
            self._applier.fail(refusal.file, Failure(refusal.cause, bool(refusal.attempt)), refusal.attempt)
        self._applier.keep([change for change in changes if change.kind == "keep"])
        self._applier.copy([change for change in changes if change.kind == "copy"])
        unparsed = costliest_first(change for change in changes if change.kind == "parse")
        if not recognise:
            pictured = [change for change in unparsed if change.options.ocr in ("images", "force")]
            self._results.tell(*(Outcome(path_text(change.file.path), "deferred") for change in pictured))
            unparsed = [change for change in unparsed if change not in pictured]
        if self._elsewhere:
            again = self._applier.finish()
            self._send([change.file for change in unparsed])
            for change in unparsed:
                self._planner.holders[change.seen.content_hash].append(change.file.doc_id)
            return again
        if unparsed:
            jobs = ParseJobs(unparsed, self._planner, self._settings, self._request.images, recognise)
            self._applier.parse(jobs, self._workers)
        return self._applier.finish()

    def _send(self, files: Sequence[SourceFile]) -> None:
        if self._elsewhere and files:
            told = {outcome.path for outcome in self._results.outcomes}  # copied here, and sent for vectors
            for outcome in self._elsewhere(files, self._planner.aliases):
                if outcome.path not in told or outcome.action == "none":
                    self._results.tell(outcome)

    def _remove(self, gone: Sequence[Summary]) -> None:
        for step in pages(gone, FILES_A_STEP):
            self._store.remove(*(stored.doc_id for stored in step))
            self._results.tell(*(Outcome(stored.path, "removed") for stored in step))
