"""Carries out the plan for some items. Parsing, in the workers, overlaps with writing and embedding here."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from chunkwright.chunking import relabelled
from chunkwright.embedding.tokens import locate_tokenizer
from chunkwright.ingest.reading import read_files
from chunkwright.ingest.unpacking import UNKNOWN_KIND, is_unknown_kind
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import outer_id
from chunkwright.model.errors import ReadError
from chunkwright.model.paths import path_text
from chunkwright.model.record import DocumentRecord, Reading, StoreSettings
from chunkwright.model.report import Outcome
from chunkwright.sources.protocol import Item, Snapshot, Source
from chunkwright.store import Store, Written
from chunkwright.store.batches import batched, read_whole
from chunkwright.sync.nest_planning import NestPlanner
from chunkwright.sync.nesting import inner_records, remove_inner, remove_whole
from chunkwright.sync.parsing import LazyJobs, Parsed, ParseJob, parse
from chunkwright.sync.planning import FILES_A_STEP, Change, Original
from chunkwright.sync.records import blank_record, current_record, failed_record, parsed_record, with_chunks
from chunkwright.sync.results import Results
from chunkwright.sync.staleness import awaits_ocr, loses_recognised_text, ocr_installation
from chunkwright.sync.updating import inherit_fields
from chunkwright.sync.writing import Writer
from chunkwright.workers.jobs import Failure
from chunkwright.workers.runner import Workers

OUTER_FAILS = "the file that holds it cannot be read now"


class Applier:
    def __init__(
        self, store: Store, source: Source, settings: StoreSettings, planner: NestPlanner, results: Results
    ) -> None:
        self._store, self._source, self._settings = store, source, settings
        self._planner, self._results = planner, results
        self._vectoriser, self._observer = results.vectoriser, results.observer
        self._writer = Writer(store, results.observer)
        self._overtaken: list[Item] = []  # they changed after they were opened, and were not written
        self._raises = False
        self.nests: list[tuple[Change, DocumentRecord]] = []  # stored, and their inner files not yet

    def all_or_nothing(self, prepare: Callable[[], object]) -> None:
        """From now on a failure raises ReadError, and leaves no record. `prepare` precedes each write."""
        self._raises, self._writer.prepare = True, prepare

    def keep(self, changes: Sequence[Change]) -> None:
        """At most their records are written again."""
        for step in batched(changes, FILES_A_STEP):
            records = {each.doc_id: each for each in self._store.records([c.item.doc_id for c in step])}
            for change in step:
                last = records.get(change.item.doc_id)
                if not (last and change.original and last.revision == change.original.revision):
                    self._overtaken.append(change.item)
                elif (record := current_record(change, last, self._planner)) == last:
                    self._stored(change, record)
                else:
                    self._writer.put_record(record, partial(self._stored, change))

    def relabel(self, changes: Sequence[Change]) -> None:
        """Gives a moved, copied or touched file the chunks and vectors that the store has for its content."""
        for change, original in _originals(self._store, changes):
            if original is None:
                self._overtaken.append(change.item)
                continue
            record = current_record(change, original.record, self._planner)
            chunks = relabelled(original.chunks, change.origin, record.title)
            is_owed = self._results.embeds_first and len(original.vectors) < len(chunks)
            vectors = self._results.vectors_for(record, chunks) if is_owed else original.vectors
            self._write(change, original._replace(record=record, chunks=chunks, vectors=vectors))

    def parse(
        self, changes: Sequence[Change], workers: Workers, between: Callable[[], object], *, recognise: bool
    ) -> None:
        """`between` is called after each."""
        tokenizer = locate_tokenizer(self._settings.tokenizer)

        def job(change: Change) -> ParseJob:
            reading, original = (
                change.reading if recognise else replace(change.reading, ocr="off"),
                change.original,
            )
            stored = self._store.document(original.doc_id, original.revision) if original else None
            given = Path(change.snapshot.path), change.origin, reading, self._settings, tokenizer, stored
            return ParseJob(*given, unpacking=change.unpacking)

        jobs = LazyJobs(changes, job)
        running = read_files(parse, jobs, workers, self._observer, ordered=False, meanwhile=self._meanwhile)
        with closing(running) as results:
            for index, begun in results:
                change, result = changes[index], self._planner.parts.finished(begun)
                if isinstance(result, Parsed):
                    self._take(change, result, recognised=recognise)
                elif not change.snapshot.is_current():  # half a file, caught while it was being saved
                    self._overtaken.append(change.item)
                elif outer_id(change.item.stamp) or not (
                    result.empty and self._source.excuses_emptiness(change.item)
                ):
                    self.fail(change.item, result, self._planner.attempt(change))
                between()

    def fail(self, item: Item, failure: Failure, attempt: str = "") -> None:
        is_inner = bool(outer_id(item.stamp))
        if self._raises and not is_inner:
            raise ReadError(failure.cause)
        stored = self._planner.stored(item)
        if stored and stored.revision and is_inner:
            stored = self._last_good(item, stored)
        last = replace(
            stored or blank_record(item), path=path_text(item.path), meta=self._planner.meta_for(stored)
        )
        last = self._planner.failing(item, last, failure) if is_inner else last
        record = failed_record(last, failure.cause, attempt if failure.fatal else "")
        if is_inner and is_unknown_kind(item.file, failure.cause):
            record = replace(record, status="skipped", cause=UNKNOWN_KIND)
        if record != stored:
            self._store.put_records([record])
        outcome = Outcome.failure(record.path, record.cause or "", stale=record.stale, fatal=failure.fatal)
        self._results.tell(replace(outcome, status=record.status))
        for inner in (each for each in inner_records(self._store, record) if each.status != "skipped"):
            if inner.status != "failed":
                inner = replace(failed_record(inner, OUTER_FAILS, ""), request="")
                self._store.put_records([inner])
            self._results.tell(Outcome.failure(inner.path, inner.cause or "", stale=inner.stale))

    def finish(self) -> list[Item]:
        """Returns the items that changed meanwhile, and must be looked at again."""
        self._writer.flush()
        again, self._overtaken = self._overtaken, []
        return again

    def _last_good(self, item: Item, stored: DocumentRecord) -> DocumentRecord | None:
        """What stays of an inner file that now fails. It must not keep the outer one's old fields."""
        if self._source.remembers:
            return inherit_fields(self._store, stored, self._planner.fields(item))
        remove_whole(self._store, {stored.doc_id: stored.path})
        return None

    def _meanwhile(self) -> bool:
        self._writer.flush_if_due()
        return self._vectoriser.advance()

    def _take(self, change: Change, parsed: Parsed, *, recognised: bool) -> None:
        item, (reading, transformed) = change.item, self._history(change, parsed)
        if parsed.reading:  # as it is, unplanned, where the stored document proves corrupt
            self._planner.parts.require_transform(item.file)
        self._observer.timed(path_text(item.path), "parse", parsed.seconds)
        if reading is None:
            self._overtaken.append(item)
            return
        snapshot: Snapshot | None = change.snapshot
        if not outer_id(item.stamp):
            snapshot = self._source.accept(item, change.snapshot, parsed.document, parsed.text_hash)
        if not snapshot:
            return
        if parsed.document.is_dated:
            snapshot = snapshot._replace(modified=parsed.document.date)
        change = change._replace(snapshot=snapshot)
        change = change._replace(original=None) if parsed.reading else change._replace(unpacking=None)
        record = current_record(change, parsed_record(item, parsed, reading, transformed), self._planner)
        stored = self._planner.stored(item) if change.known_as and parsed.reading else None
        if parsed.reading and awaits_ocr(record) and not recognised and change.reading.ocr != "off":
            self._results.tell(Outcome(record.path, "deferred"))
        elif stored and self._source.remembers and loses_recognised_text(stored, record):
            cause = f"kept as it was, since its recognised text would be lost: {record.cause or 'OCR is off'}"
            self._results.tell(Outcome(record.path, "unchanged", "partial", cause, stored.chunk_count))
        else:
            is_redated = change.origin != parsed.document.origin
            chunks = relabelled(parsed.chunks, change.origin, record.title) if is_redated else parsed.chunks
            if self._planner.parts and self._is_stored(item, record, chunks):
                change = change._replace(action="unchanged")
            vectors = self._results.vectors_for(record, chunks)
            self._write(change, Written(record, chunks, vectors, document=parsed.compressed))

    def _is_stored(self, item: Item, record: DocumentRecord, chunks: Sequence[Chunk]) -> bool:
        stored = self._planner.stored(item)
        return bool(stored and stored.revision == with_chunks(record, chunks).revision)

    def _history(self, change: Change, parsed: Parsed) -> tuple[Reading | None, bool]:
        """No reading where the stored document that was cut has been replaced since."""
        if parsed.reading:
            installation = ocr_installation(change.reading) if awaits_ocr(parsed.document) else ""
            return replace(parsed.reading, installation=installation), parsed.transformed
        assert change.original
        record = next(self._store.records([change.original.doc_id]), None)
        if not record or record.content_hash != change.snapshot.content_hash:
            return None, False
        return record.reading, record.transformed

    def _write(self, change: Change, document: Written) -> None:
        document = document._replace(is_current=change.snapshot.is_current)
        self._writer.write(document, partial(self._stored, change), inherits_ids=change.inherits_ids)

    def _stored(self, change: Change, record: DocumentRecord | None) -> None:
        if record is None:
            self._overtaken.append(change.item)
            return
        if aliases := self._planner.aliases.pop(record.doc_id, None):
            # Those inside the one that it was known as may still lend their chunks, and are dropped later.
            remove_inner(self._store, [alias for alias in aliases if alias != change.known_as])
            self._store.remove(*aliases)
        if record.inner or record.dropped:
            self.nests.append((change, record))
        self._planner.holders[record.content_hash].append(record.doc_id)
        self._results.stored(record, change.action, change.copy_of)


def _originals(store: Store, changes: Sequence[Change]) -> Iterator[tuple[Change, Written | None]]:
    """None where another run has replaced the original since the plan was made."""

    def read(original: Original) -> Written | None:
        record = next(store.records([original.doc_id]), None)
        whole = record and read_whole(store, record)
        return whole if whole and whole.record.revision == original.revision else None

    wanted = Counter(change.original for change in changes if change.original)
    by_id = {original.doc_id: original for original in wanted}
    held: dict[Original, Written | None] = {}
    # New files first, since they overwrite no original.
    for change in sorted(changes, key=lambda change: (change.item.doc_id in by_id, change.original)):
        own = change.original
        assert own
        # Two files that swap names are each other's originals, so each is read before it is overwritten.
        for original in (own, by_id.get(change.item.doc_id)):
            if original and wanted[original] and original not in held:
                held[original] = read(original)
        wanted[own] -= 1
        yield change, held[own] if wanted[own] else held.pop(own)
