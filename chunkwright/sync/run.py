"""One run: each of a source's listings is planned, and then carried out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from chunkwright.embedding.names import Model
from chunkwright.ingest.reading import likely_cost
from chunkwright.ingest.unpacking import scratch
from chunkwright.model.cancelling import stop_heeding
from chunkwright.model.declaration import Request
from chunkwright.model.document import outer_id
from chunkwright.model.options import SyncOptions
from chunkwright.model.paths import path_text
from chunkwright.model.record import DocumentRecord, StoreSettings, Summary
from chunkwright.model.report import Observer, Outcome, reading_status
from chunkwright.sources.protocol import Aliases, Item, Listing, Run, Source
from chunkwright.store import Store
from chunkwright.store.batches import batched
from chunkwright.store.checks import merge_settings
from chunkwright.sync.applying import Applier
from chunkwright.sync.copies import releasing_copies
from chunkwright.sync.nest_planning import NestPlanner
from chunkwright.sync.nesting import inner_paths, inner_records, inner_stamps, remove_whole, written_for
from chunkwright.sync.planning import FILES_A_STEP, Change, Refusal
from chunkwright.sync.results import OVERTAKEN, Results, stored_outcome
from chunkwright.sync.vectors import Vectoriser
from chunkwright.sync.writing import configure
from chunkwright.workers.jobs import Failure
from chunkwright.workers.runner import Workers

MAX_READINGS = 4
KEEPS_CHANGING = Failure("changing: it was written to each time that it was read; the next run tries again")

Plan = Sequence[Change | Refusal]
# Syncs these items on other machines, and yields an outcome for each.
Dispatch = Callable[[Sequence[Item], Aliases], Iterator[Outcome]]


class Sync:
    """Each outcome is told to the observer as it happens. `model` is the one that the user named."""

    def __init__(
        self,
        store: Store,
        source: Source,
        settings: StoreSettings,
        request: Request,
        model: Model | None,
        workers: Workers,
        observer: Observer,
        dispatch: Dispatch | None = None,
    ) -> None:
        self._store, self._source, self._settings = store, source, settings
        self._options, self._workers, self._dispatch = request.of(SyncOptions), workers, dispatch
        self._planner = NestPlanner(store, source, settings, request)
        vectoriser = Vectoriser(store, settings, model, observer)
        self._results = Results(
            observer, vectoriser, embeds=self._options.vectors and not self._options.dry_run
        )
        self._applier = Applier(store, source, settings, self._planner, self._results)
        self._is_alone = False

    def run(self) -> list[Outcome]:
        """The outcomes are in the order of their paths, and so the same for any number of workers."""
        results, summaries = self._results, self._store.summaries()
        held = {stored.doc_id: stored for stored in summaries}
        outermost = self._planner.without_inner(summaries)
        run = Run(outermost, self._planner.is_as_asked, results.vectoriser.advance, results.outcomes)
        with closing(self._source.listings(run)) as listings, ExitStack() as load:
            for number, listing in enumerate(listings):
                unchanged, plan = self._plan(listing, held)
                if number == 0:
                    self._begin(listing, len(plan) + len(listing.gone), load)
                results.tell(*listing.problems)
                results.unchanged(unchanged)
                if self._options.dry_run:
                    self._preview(listing, plan)
                else:
                    self._carry_out(listing, plan, held)
                if self._dispatch:
                    lacking = {self._planner.outermost.get(doc_id, doc_id) for doc_id in results.lacking}
                    self._send([item for item in listing.items if item.doc_id in lacking])
            if not self._dispatch:
                results.finish_embedding()
        return sorted(results.outcomes, key=lambda outcome: outcome.path)

    def run_part(self, *, recognise: bool) -> list[Outcome]:
        """For a part of another machine's run. Unless it may `recognise`, what needs OCR is `deferred`."""
        results = self._results
        run = Run((), self._planner.is_as_asked, results.vectoriser.advance, results.outcomes)
        for listing in self._source.listings(run):
            self._apply(self._plan(listing, {})[1], recognise=recognise)
        results.finish_embedding()
        return results.outcomes

    def run_alone(self) -> str | None:
        """For one item, without listing the store. It raises and writes nothing, or else writes it all.

        Returns why some of it has no vectors.
        """
        embedding = self._results.vectoriser if self._options.vectors else None
        merge_settings(self._store.settings(), self._settings)
        self._results.observer.started(1)
        self._applier.all_or_nothing(partial(configure, self._store, self._settings, embedding))
        self._is_alone = self._results.embeds_first = True
        self.run_part(recognise=True)
        return self._results.unembedded

    def fail(self, item: Item, cause: str) -> Outcome:
        """Put an item on the failure list, where it stays until it changes or is retried on request."""
        [planned] = self._planner.plan([item])
        attempt = self._planner.attempt(planned) if isinstance(planned, Change) else planned.attempt
        self._applier.fail(item, Failure(cause, fatal=True), attempt)
        return self._results.outcomes[-1]

    def _plan(self, listing: Listing, held: Mapping[str, Summary]) -> tuple[list[Summary], Plan]:
        self._planner.aliases.update(listing.aliases)
        unchanged, doubtful = self._planner.sift(listing.items, held)
        return unchanged, list(self._planner.plan(doubtful))

    def _begin(self, first: Listing, writes: int, load: ExitStack) -> None:
        if first.is_whole:
            self._results.observer.started(len(first.items))
        if self._options.dry_run:
            merge_settings(self._store.settings(), self._settings)
            return
        embeds_here = self._options.vectors and not self._dispatch
        configure(self._store, self._settings, self._results.vectoriser if embeds_here else None)
        load.enter_context(self._store.loading(writes))

    def _carry_out(self, listing: Listing, plan: Plan, held: Mapping[str, Summary]) -> None:
        self._remove(listing.gone_first)
        # A file can have been added under the id that it has in its source.
        with releasing_copies(self._store, filter(None, (held.get(each.item.doc_id) for each in plan))):
            self._apply(plan)
        for item, cause in listing.unavailable.items():
            self._applier.fail(item, Failure(cause))
        self._remove(listing.gone)

    def _preview(self, listing: Listing, plan: Plan) -> None:
        tell = self._results.tell
        for each in plan:
            path = path_text(each.item.path)
            if isinstance(each, Refusal):
                tell(Outcome.failure(path, each.cause, fatal=bool(each.attempt)))
            elif each.action != "unchanged":
                tell(Outcome(path, each.action, copy_of=each.copy_of))
            elif record := self._planner.stored(each.item):
                status, cause = reading_status(record.unread)
                is_embedded = self._options.vectors and record.vector_count < record.chunk_count
                record = replace(record, path=path, status=status, cause=cause)
                tell(stored_outcome(record, "embedded" if is_embedded else "unchanged"))
                tell(*(stored_outcome(inner, "unchanged") for inner in inner_records(self._store, record)))
        tell(*(Outcome.failure(item.path, cause, stale=True) for item, cause in listing.unavailable.items()))
        gone = {each.doc_id: each.path for each in (*listing.gone_first, *listing.gone)}
        tell(*(Outcome(path, "removed") for path in (gone | inner_paths(self._store, list(gone))).values()))

    def _apply(self, plan: Plan, *, recognise: bool = True) -> None:
        plan, twins = _without_twins(plan)
        again = self._round(plan, recognise) + twins
        for _ in range(MAX_READINGS - 1):
            again = self._round(list(self._planner.plan(again)), recognise)
        for item in again:
            self._applier.fail(item, KEEPS_CHANGING)

    def _round(self, plan: Plan, recognise: bool) -> list[Item]:
        changes = [each for each in plan if isinstance(each, Change)]
        for refusal in (each for each in plan if isinstance(each, Refusal)):
            self._applier.fail(refusal.item, Failure(refusal.cause, bool(refusal.attempt)), refusal.attempt)
        self._applier.keep([change for change in changes if change.work in ("embed", "nothing")])
        self._applier.relabel([change for change in changes if change.work == "relabel"])
        unparsed = [change for change in changes if change.work in ("read", "cut")]
        if not recognise:
            pictured = [c for c in unparsed if c.work == "read" and c.reading.ocr in ("images", "force")]
            self._results.tell(*(Outcome(path_text(change.item.path), "deferred") for change in pictured))
            unparsed = [change for change in unparsed if change not in pictured]
        here, sent = list[Change](), list[Change]()
        with scratch() as new_nest:
            for change in _costliest_first(unparsed):
                if not outer_id(change.item.stamp):
                    at = new_nest(Path(change.snapshot.path))
                    (sent if self._dispatch else here).append(change._replace(unpacking=at))
                elif change.work == "read" and not change.snapshot.path:  # another run took what it had
                    self._applier.fail(change.item, KEEPS_CHANGING)
                else:
                    here.append(change._replace(unpacking=self._planner.unpacking(change.item)))
            if here:
                self._applier.parse(
                    here, self._workers, partial(self._apply_inner, recognise), recognise=recognise
                )
            again = self._applier.finish()
            self._apply_inner(recognise)
        self._send([change.item for change in sent])
        for change in sent:
            self._planner.holders[change.snapshot.content_hash].append(change.item.doc_id)
        return again

    def _apply_inner(self, recognise: bool) -> None:
        """For the documents that have just been stored. Few wait, so few files lie unpacked."""
        if self._is_alone and self._applier.nests:  # no later run would finish it
            stop_heeding()
        while nests := self._applier.nests:
            self._applier.nests = []
            items = [item for nest in nests for item in self._planner.enter(*nest)]
            self._apply(list(self._planner.plan(items)), recognise=recognise)
            self._planner.leave(items)
            for change, outer in nests:
                self._close_nest(change, outer)

    def _close_nest(self, change: Change, outer: DocumentRecord) -> None:
        """Another run may have removed, replaced or relabelled the outer document meanwhile."""
        now = next(self._store.records([outer.doc_id]), None)
        if not now or now.content_hash != outer.content_hash:
            self._remove(written_for(self._store, outer))
            self._results.tell(*[Outcome.failure(outer.path, OVERTAKEN)] if now else [])
        elif now.inner == outer.inner and inner_stamps(now) != inner_stamps(outer):
            self._applier.nests.append((change, replace(now, inner=outer.inner)))
            return
        elif outer.dropped:
            self._remove(list(self._store.records(outer.dropped)))
        if change.unpacking:
            change.unpacking.clear()

    def _send(self, items: Sequence[Item]) -> None:
        if self._dispatch and items:
            told = {outcome.path for outcome in self._results.outcomes}  # copied here, and sent for vectors
            for outcome in self._dispatch(items, self._planner.aliases):
                if outcome.path not in told or outcome.action == "none":
                    told.add(outcome.path)
                    self._results.tell(outcome)

    def _remove(self, gone: Sequence[Item | Summary | DocumentRecord]) -> None:
        for step in batched(gone, FILES_A_STEP):
            removed = remove_whole(self._store, {each.doc_id: each.path for each in step})
            self._results.tell(*(Outcome(path, "removed") for path in removed.values()))


def _costliest_first(changes: Sequence[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: -likely_cost(change.snapshot.path, change.snapshot.size))


def _without_twins(plan: Plan) -> tuple[Plan, list[Item]]:
    """Of new items with the same content only one is read. The others can then be copied from it."""
    contents: set[str] = set()
    firsts, twins = [], []
    for each in plan:
        if isinstance(each, Change) and each.work == "read":
            if each.snapshot.content_hash in contents:
                twins.append(each.item)
                continue
            contents.add(each.snapshot.content_hash)
        firsts.append(each)
    return firsts, twins
