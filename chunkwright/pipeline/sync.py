"""Brings a store into line with the files that a walk found."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from chunkwright.embedding.tokens import locate_tokenizer
from chunkwright.ingest.options import ReadOptions
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import ReadError
from chunkwright.model.record import DocumentRecord, StoreSettings
from chunkwright.pipeline.identity import Source, SourceFile, identify
from chunkwright.pipeline.metadata import Meta
from chunkwright.pipeline.reading import likely_cost, read_files
from chunkwright.pipeline.recognition import OcrRequest, could_read_more, loses_recognised_text
from chunkwright.pipeline.records import blank_record, confirmed_record, failed_record, parsed_record
from chunkwright.pipeline.removal import plan_removals
from chunkwright.pipeline.report import Action, Observer, Outcome
from chunkwright.pipeline.revisions import ParseJob, Revision, current_revision, parse
from chunkwright.pipeline.vectors import Vectoriser
from chunkwright.pipeline.walk import Walk, path_text
from chunkwright.pipeline.workers import Failure, Limits
from chunkwright.store import Store
from chunkwright.store.checks import merge_settings


class Entry(NamedTuple):
    """A file, and what the store has of it."""

    blank: DocumentRecord
    last: DocumentRecord | None
    aliases: list[DocumentRecord]  # the same file, stored when it was reached another way
    options: ReadOptions

    @property
    def stored(self) -> DocumentRecord | None:
        return self.last or next(iter(self.aliases), None)


class Plan(NamedTuple):
    unreadable: list[tuple[Entry, str]]
    unchanged: list[tuple[Entry, DocumentRecord]]
    changed: list[tuple[Entry, Revision]]


@dataclass(frozen=True, slots=True)
class Sync:
    store: Store
    settings: StoreSettings
    options: ReadOptions
    ocr: OcrRequest
    picture_root: Path | None
    meta: Meta | None  # None keeps the fields that each document was last given
    vectoriser: Vectoriser
    vectors: bool  # False embeds nothing, but still reuses what the store has
    workers: int
    limits: Limits
    observer: Observer

    def run(self, found: Walk, source: str | None) -> Iterator[Outcome]:
        records = list(self.store.records())
        files = identify(found.files, source, records)
        self.observer.started(len(files))
        plan = self._plan(files, records)
        removals = plan_removals(found, files, records)
        self._configure()

        yield from found.failures()
        yield from removals.withheld
        # These go first: once their neighbours are recorded at the new place, they look like strangers.
        yield from self._remove(removals.left_behind)
        yield from (self._fail(entry, cause) for entry, cause in plan.unreadable)
        waiting = {}
        for entry, record in plan.unchanged:
            outcome = self._keep(entry, record)
            if self._lacks_vectors(record):
                waiting[record.doc_id] = replace(outcome, action="embedded")
            else:
                yield outcome
        yield from self._parse_and_write(plan.changed)
        # Only now, so that a renamed file can be found all the while, and inherits its vectors.
        yield from self._remove(removals.deleted)
        if self.vectors:
            yield from self._embed({file.doc_id for file in files}, waiting)

    def _plan(self, files: Sequence[SourceFile], records: Sequence[DocumentRecord]) -> Plan:
        by_id = {record.doc_id: record for record in records}
        unnamed_by_path: dict[str, list[DocumentRecord]] = defaultdict(list)
        for record in records:
            if not Source.of(record).is_named:
                unnamed_by_path[record.path].append(record)

        plan = Plan([], [], [])
        for file in files:
            last = by_id.get(file.doc_id)
            aliases = [record for record in unnamed_by_path[path_text(file.path)] if record is not last]
            stored = last or next(iter(aliases), None)
            meta = (stored.meta if stored else {}) if self.meta is None else self.meta
            entry = Entry(blank_record(file, meta), last, aliases, self.ocr.options_for(stored, self.options))
            try:
                revision = current_revision(file, entry.blank.meta, self.settings, self.options)
            except ReadError as error:
                plan.unreadable.append((entry, str(error)))
                continue
            if (
                last
                and last.revision == revision.origin.revision
                and not self._wants_more(last, entry.options)
            ):
                plan.unchanged.append((entry, confirmed_record(last, entry.blank, revision)))
            else:
                plan.changed.append((entry, revision))
        return plan

    def _wants_more(self, last: DocumentRecord, options: ReadOptions) -> bool:
        if self.picture_root and last.recognition.pictures and not (self.picture_root / last.doc_id).exists():
            return True
        return could_read_more(last, options)

    def _configure(self) -> None:
        """New settings that cannot work are refused here, before anything is written."""
        stored = self.store.settings()
        settings = merge_settings(stored, self.settings)
        if settings == stored:
            return
        locate_tokenizer(settings.tokenizer)
        if self.vectors:
            self.vectoriser.embedder()
        self.store.configure(settings)

    def _parse_and_write(self, changed: Sequence[tuple[Entry, Revision]]) -> Iterator[Outcome]:
        changed = sorted(changed, key=lambda change: -likely_cost(change[1].path))
        tokenizer_file = locate_tokenizer(self.settings.tokenizer) if changed else None
        jobs = [
            ParseJob(revision, entry.options, self.settings, tokenizer_file, self.picture_root)
            for entry, revision in changed
        ]
        with closing(read_files(parse, jobs, self.workers, self.limits, self.observer)) as results:
            for (entry, _), job, result in zip(changed, jobs, results, strict=True):
                if isinstance(result, Failure):
                    yield self._fail(entry, result.cause)
                    continue
                record = parsed_record(entry.blank, job, result)
                if entry.stored and loses_recognised_text(entry.stored, record):
                    yield self._withhold(entry, entry.stored, record)
                else:
                    known = entry.aliases or (entry.last and entry.last.revision)
                    yield self._write(entry, record, result.chunks, "updated" if known else "added")

    def _withhold(self, entry: Entry, stored: DocumentRecord, new: DocumentRecord) -> Outcome:
        cause = f"kept as it was, since its recognised text would be lost: {new.cause or 'OCR is off'}"
        return Outcome(entry.blank.path, "unchanged", "partial", cause, stored.chunk_count)

    def _keep(self, entry: Entry, record: DocumentRecord) -> Outcome:
        if record != entry.last:
            self.store.put_record(record)
        return self._finish(entry, record, "unchanged")

    def _write(self, entry: Entry, record: DocumentRecord, chunks: list[Chunk], action: Action) -> Outcome:
        vectors = self.vectoriser.reusable(chunks)
        record = replace(record, vector_count=len(vectors))
        self.store.replace(record, chunks, vectors)
        return self._finish(entry, record, action)

    def _finish(self, entry: Entry, record: DocumentRecord, action: Action) -> Outcome:
        for alias in entry.aliases:
            self.store.remove(alias.doc_id)
        return Outcome(
            record.path, action, record.status, record.cause, record.chunk_count, account=record.account
        )

    def _fail(self, entry: Entry, cause: str) -> Outcome:
        last = entry.stored or entry.blank
        record = failed_record(replace(last, path=entry.blank.path, meta=entry.blank.meta), cause)
        if record != entry.last:
            self.store.put_record(record)
        return Outcome.failure(record.path, cause, stale=record.stale)

    def _remove(self, records: Iterable[DocumentRecord]) -> Iterator[Outcome]:
        for record in records:
            self.store.remove(record.doc_id)
            yield Outcome(record.path, "removed")

    def _lacks_vectors(self, record: DocumentRecord) -> bool:
        return self.vectors and record.vector_count < record.chunk_count

    def _embed(self, doc_ids: set[str], waiting: dict[str, Outcome]) -> Iterator[Outcome]:
        """`waiting` has the outcomes that were held back, of files that needed nothing but vectors."""
        lacking = [
            each for each in self.store.records() if each.doc_id in doc_ids and self._lacks_vectors(each)
        ]
        causes = self.vectoriser.fill(lacking)
        for record in lacking:
            if cause := causes.get(record.doc_id):
                yield Outcome(record.path, "none", "partial", cause)
        yield from waiting.values()
