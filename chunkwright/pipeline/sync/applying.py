"""Carries out the plan for some files. Parsing, in the workers, overlaps with writing and embedding here."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from chunkwright.chunking import relabelled
from chunkwright.model.record import DocumentRecord
from chunkwright.pipeline.identity import SourceFile
from chunkwright.pipeline.reading import read_files
from chunkwright.pipeline.report import Observer, Outcome
from chunkwright.pipeline.revisions import Parsed, parse
from chunkwright.pipeline.sync.copying import loans
from chunkwright.pipeline.sync.parsing import ParseJobs
from chunkwright.pipeline.sync.planning import FILES_A_STEP, Change, Planner
from chunkwright.pipeline.sync.recognition import loses_recognised_text
from chunkwright.pipeline.sync.records import blank_record, current_record, failed_record, parsed_record
from chunkwright.pipeline.sync.request import Request
from chunkwright.pipeline.sync.results import Results
from chunkwright.pipeline.sync.writing import Writer
from chunkwright.pipeline.vectors import Vectoriser
from chunkwright.pipeline.walk import path_text
from chunkwright.pipeline.workers import Failure, Workers
from chunkwright.store import Store
from chunkwright.store.paging import pages


class Applier:
    def __init__(
        self,
        store: Store,
        planner: Planner,
        request: Request,
        vectoriser: Vectoriser,
        results: Results,
        observer: Observer,
    ) -> None:
        self._store, self._planner, self._request = store, planner, request
        self._vectoriser, self._results, self._observer = vectoriser, results, observer
        self._writer = Writer(store, observer, self._stored)

    def keep(self, changes: Sequence[Change]) -> None:
        for step in pages(changes, FILES_A_STEP):
            records = {each.doc_id: each for each in self._store.records([c.file.doc_id for c in step])}
            for change in step:
                last = records.get(change.file.doc_id)
                if not (last and change.donor and last.revision == change.donor.revision):
                    self._writer.overtaken.append(change.file)
                elif (record := current_record(change, last, self._planner)) == last:
                    self._stored(change, record)
                else:
                    self._writer.put_record(change, record)

    def copy(self, changes: Sequence[Change]) -> None:
        for change, loan in loans(self._store, changes):
            if loan is None:
                self._writer.overtaken.append(change.file)
                continue
            record, origin = current_record(change, loan.record, self._planner), self._planner.origin(change)
            chunks = [relabelled(chunk, origin, record.title) for chunk in loan.chunks]
            self._writer.write(change, record, chunks, loan.vectors)

    def parse(self, jobs: ParseJobs, workers: Workers) -> None:
        running = read_files(parse, jobs, workers, self._observer, ordered=False, meanwhile=self._meanwhile)
        with closing(running) as results:
            for index, result in results:
                change = jobs.changes[index]
                if isinstance(result, Parsed):
                    self._take(change, result, recognised=jobs.recognise)
                elif change.seen.is_current():
                    self.fail(change.file, result, self._planner.attempt(change))
                else:  # half a file, caught while it was being saved
                    self._writer.overtaken.append(change.file)

    def fail(self, file: SourceFile, failure: Failure, attempt: str = "") -> None:
        stored = self._planner.stored(file)
        last = replace(
            stored or blank_record(file), path=path_text(file.path), meta=self._request.meta_for(stored)
        )
        record = failed_record(last, failure.cause, attempt if failure.fatal else "")
        if record != stored:
            self._store.put_records([record])
        self._results.tell(
            Outcome.failure(record.path, failure.cause, stale=record.stale, fatal=failure.fatal)
        )

    def finish(self) -> list[SourceFile]:
        """Returns the files that changed meanwhile, and must be looked at again."""
        self._writer.flush()
        again, self._writer.overtaken = self._writer.overtaken, []
        return again

    def _drop_aliases(self, doc_id: str) -> None:
        if aliases := self._planner.aliases.pop(doc_id, None):
            self._store.remove(*aliases)

    def _meanwhile(self) -> bool:
        self._writer.flush_if_due()
        return self._vectoriser.advance()

    def _take(self, change: Change, parsed: Parsed, *, recognised: bool) -> None:
        record = parsed_record(change, parsed, self._planner)
        self._observer.timed(record.path, "parse", parsed.seconds)
        if record.unread and not recognised and change.options.ocr != "off":
            self._results.tell(Outcome(record.path, "deferred"))
        elif (
            change.known_as
            and (stored := self._planner.stored(change.file))
            and loses_recognised_text(stored, record)
        ):
            cause = f"kept as it was, since its recognised text would be lost: {record.cause or 'OCR is off'}"
            self._results.tell(Outcome(record.path, "unchanged", "partial", cause, stored.chunk_count))
        else:
            self._writer.write(
                change, record, parsed.chunks, self._vectoriser.reusable(record, parsed.chunks)
            )

    def _stored(self, change: Change, record: DocumentRecord) -> None:
        self._drop_aliases(record.doc_id)
        self._planner.holders[record.content_hash].append(record.doc_id)
        self._results.stored(record, change.action, change.copy_of)
