"""What has to be done for each file. Nothing is written here."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from chunkwright.ingest import is_text_format
from chunkwright.ingest.options import ReadOptions
from chunkwright.model.chunk import Origin
from chunkwright.model.errors import ReadError
from chunkwright.model.record import DocumentRecord, StoreSettings, Summary
from chunkwright.pipeline.identity import Source, SourceFile, digest
from chunkwright.pipeline.metadata import Meta
from chunkwright.pipeline.report import Action
from chunkwright.pipeline.revisions import Sighting, origin_of, recipe_of, sight
from chunkwright.pipeline.sync.recognition import could_read_more
from chunkwright.pipeline.sync.request import Request
from chunkwright.pipeline.walk import path_text
from chunkwright.store import Store
from chunkwright.store.paging import pages

FILES_A_STEP = 200  # records hold all the text that was set aside, so few are kept at once
DONORS_TRIED = 8


class Donor(NamedTuple):
    doc_id: str
    revision: str
    path: str


class Change(NamedTuple):
    """`keep` rewrites only the record, and `copy` takes the chunks from a donor, which may be itself."""

    kind: Literal["keep", "copy", "parse"]
    action: Action
    file: SourceFile
    seen: Sighting
    meta: Meta  # as the caller gave it; a sidecar's fields go on the chunks alone
    options: ReadOptions
    known_as: str | None  # the document that the store has for this file
    donor: Donor | None = None

    @property
    def copy_of(self) -> str | None:
        return self.donor.path if self.donor and self.donor.doc_id != self.known_as else None


class Refusal(NamedTuple):
    """A file that will not be read."""

    file: SourceFile
    cause: str
    attempt: str = ""  # the reading that proved fatal, if that is why


class Planner:
    def __init__(
        self, store: Store, settings: StoreSettings, request: Request, locate: Callable[[str], str]
    ) -> None:
        self._store, self._request, self._locate = store, request, locate
        self._asked = request.options(settings)
        self.recipe = recipe_of(settings)
        self.asked_for = digest(
            self.recipe, request.meta, request.ocr, request.ocr_engine, request.ocr_lang, request.encoding
        )
        # The same file, stored when it was reached another way.
        self.aliases: dict[str, list[str]] = {}
        self.holders: dict[str, list[str]] = defaultdict(list)  # documents, by their content's hash

    def sift(
        self, files: Sequence[SourceFile], stamps: Mapping[str, str], sources: Mapping[Source, list[Summary]]
    ) -> tuple[list[Summary], list[SourceFile]]:
        """Those that their size and times show to be unchanged, and those that need a closer look."""
        by_id = {stored.doc_id: stored for held in sources.values() for stored in held}
        self._find_aliases(files, sources)
        asked_for = None if self._request.images else self.asked_for  # pictures may have been deleted
        unchanged, doubtful = [], []
        for file in files:
            stored = by_id.get(file.doc_id)
            if (
                stored
                and stored.stamp == stamps[file.path]
                and stored.request == asked_for
                and stored.status == "ok"
                and (stored.path == file.path or stored.path == path_text(file.path))
                and file.doc_id not in self.aliases
            ):
                unchanged.append(stored)
            else:
                doubtful.append(file)
        if doubtful:
            for stored in by_id.values():
                self.holders[stored.content_hash].append(stored.doc_id)
        return unchanged, doubtful

    def plan(self, files: Sequence[SourceFile]) -> Iterator[Change | Refusal]:
        for step in pages(files, FILES_A_STEP):
            records = self._records(doc_id for file in step for doc_id in self._ids(file))
            for file in step:
                stored = self._among(records, file)
                try:
                    yield self._decide(file, sight(self._locate(file.path), stored), stored)
                except ReadError as error:
                    yield Refusal(file, str(error))

    def stored(self, file: SourceFile) -> DocumentRecord | None:
        return self._among(self._records(self._ids(file)), file)

    def origin(self, change: Change) -> Origin:
        return origin_of(change.file, change.seen, change.meta, self.recipe)

    def attempt(self, change: Change) -> str:
        """Names a reading of a file, so that one which proved fatal is not repeated."""
        options = change.options
        return digest(self.origin(change).revision, options.ocr, options.ocr_engine, options.ocr_languages)

    def _decide(self, file: SourceFile, seen: Sighting, stored: DocumentRecord | None) -> Change | Refusal:
        meta, options = self._request.meta_for(stored), self._request.options_for(stored, self._asked)
        action: Action = "updated" if stored and stored.revision else "added"
        change = Change("parse", action, file, seen, meta, options, stored.doc_id if stored else None)
        if stored and self._can_lend(stored, change):
            donor = Donor(stored.doc_id, stored.revision, stored.path)
            if (stored.doc_id, stored.revision) != (file.doc_id, self.origin(change).revision):
                return change._replace(kind="copy", donor=donor)
            kind: Literal["keep", "copy"] = "keep" if stored.modified == seen.modified else "copy"
            return change._replace(kind=kind, action="unchanged", donor=donor)
        if (
            stored
            and stored.fatal
            and not self._request.retry_failed
            and stored.fatal == self.attempt(change)
        ):
            return Refusal(file, stored.cause or "", stored.fatal)
        return self._borrowing(change) or change

    def _borrowing(self, change: Change) -> Change | None:
        holders = self.holders.get(change.seen.content_hash, [])[-DONORS_TRIED:]
        records = self._records(holders).values() if holders else ()
        gone = {record.doc_id for record in records if not os.path.lexists(record.path)}
        for record in sorted(records, key=lambda record: record.doc_id not in gone):
            wanted = change
            # A file that has moved keeps what it was given.
            if change.known_as is None and record.doc_id in gone and record.source == change.file.source:
                options = self._request.options_for(record, self._asked)
                wanted = change._replace(meta=self._request.meta_for(record), options=options)
            if self._can_lend(record, wanted):
                return wanted._replace(kind="copy", donor=Donor(record.doc_id, record.revision, record.path))
        return None

    def _can_lend(self, record: DocumentRecord, change: Change) -> bool:
        """Whether the record's chunks are those that parsing would give, but for their labels."""
        if (record.content_hash, record.recipe) != (change.seen.content_hash, self.recipe):
            return False
        old, new = PurePosixPath(record.file), PurePosixPath(change.file.file)
        if old.suffix.lower() != new.suffix.lower() or (record.name_matters and old.stem != new.stem):
            return False
        if record.encoding != change.options.encoding and is_text_format(record.file_type):
            return False
        pictures = self._request.images
        if pictures and record.recognition.pictures and not Path(pictures, change.file.doc_id).exists():
            return False
        return not could_read_more(record, change.options)

    def _find_aliases(self, files: Collection[SourceFile], sources: Mapping[Source, list[Summary]]) -> None:
        unnamed = [source for source in sources if not source.is_named]
        names = {file.source for file in files}
        if all(names == {source.name} for source in unnamed):
            return
        by_path = {path_text(file.path): file.doc_id for file in files}
        for stored in (stored for source in unnamed for stored in sources[source]):
            if (doc_id := by_path.get(stored.path, stored.doc_id)) != stored.doc_id:
                self.aliases.setdefault(doc_id, []).append(stored.doc_id)

    def _among(self, records: Mapping[str, DocumentRecord], file: SourceFile) -> DocumentRecord | None:
        """The file's own record, or else an alias's."""
        return next((records[doc_id] for doc_id in self._ids(file) if doc_id in records), None)

    def _ids(self, file: SourceFile) -> list[str]:
        return [file.doc_id, *self.aliases.get(file.doc_id, ())]

    def _records(self, doc_ids: Iterable[str]) -> dict[str, DocumentRecord]:
        return {record.doc_id: record for record in self._store.records(list(doc_ids))}
