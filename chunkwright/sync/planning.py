"""What has to be done for each item. Nothing is written here."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from chunkwright.ingest.unpacking import Unpacking
from chunkwright.model.chunk import Meta, digest
from chunkwright.model.declaration import Request
from chunkwright.model.document import Origin, outer_id
from chunkwright.model.errors import ReadError
from chunkwright.model.fields import Updates, standing_updates, with_updates
from chunkwright.model.options import PER_DOCUMENT, READ, ReadOptions, StoreReadOptions, SyncOptions
from chunkwright.model.paths import is_local, path_text
from chunkwright.model.record import DocumentRecord, StoreSettings, Summary
from chunkwright.model.report import Action
from chunkwright.sources.protocol import Item, Snapshot, Source
from chunkwright.store import Store
from chunkwright.store.batches import batched
from chunkwright.sync.own_parts import OwnParts
from chunkwright.sync.staleness import Wanted, Work, chunking_digest, has_labels, remembered, work_needed
from chunkwright.version import READER_VERSION

FILES_A_STEP = 200  # records hold all the text that was set aside, so few are kept at once
ORIGINALS_TRIED = 8


class Original(NamedTuple):
    """The stored document that a change starts from, which may be the item's own."""

    doc_id: str
    revision: str
    path: str


class Change(NamedTuple):
    work: Work
    action: Action
    item: Item
    snapshot: Snapshot
    meta: Meta  # as the caller gave it
    title: str  # likewise
    reading: ReadOptions
    known_as: str | None  # the document that the store has for this item
    inherits_ids: bool
    original: Original | None = None
    updates: Updates = {}  # noqa: RUF012
    former: frozenset[str] = frozenset()  # the documents of the files that were inside it
    unpacking: Unpacking | None = None  # where those that are inside it now lie, once it has been read

    @property
    def origin(self) -> Origin:
        origin = self.snapshot.origin(self.item, self.meta, self.title)
        return replace(origin, meta=with_updates(origin.meta, self.updates)) if self.updates else origin

    @property
    def copy_of(self) -> str | None:
        return self.original.path if self.original and self.original.doc_id != self.known_as else None


class Refusal(NamedTuple):
    """An item that will not be read."""

    item: Item
    cause: str
    attempt: str = ""  # the reading that proved fatal, if that is why


class Planner:
    def __init__(self, store: Store, source: Source, settings: StoreSettings, request: Request) -> None:
        self._store, self._source, self._given = store, source, request.given
        self._options = request.of(SyncOptions)
        held_to = {name: getattr(settings, name) for name in StoreReadOptions.__dataclass_fields__}
        self._reading = request.over(ReadOptions(**held_to))
        self._reading_with = lru_cache(16)(lambda **own: replace(self._reading, **own))
        self.parts = OwnParts(request, settings)
        self.chunking = chunking_digest(settings)
        asked = {name: self._given[name] for name in self._given if name in READ and READ[name].remembered}
        labels = self._given.get("meta"), self._given.get("title")
        self.request = digest(READER_VERSION, self.chunking, asked | held_to, *labels)
        self.aliases: dict[str, list[str]] = {}
        self.holders: dict[str, list[str]] = defaultdict(list)  # documents, by their content's hash

    def is_as_asked(self, stored: Summary) -> bool:
        """Whether the last run left it as this one asks. Saved pictures may have been deleted since."""
        is_repeated = self._reading.images or self.parts or self.parts.waives_transform
        return stored.request == self.request and stored.status == "ok" and not is_repeated

    def sift(self, items: Sequence[Item], held: Mapping[str, Summary]) -> tuple[list[Summary], list[Item]]:
        """Sets apart those for which `work_needed` would be asked what it was asked the last time."""
        unchanged, doubtful, wants_vectors = [], [], self._options.vectors
        for item in items:
            stored = held.get(item.doc_id)
            if (
                stored
                and stored.stamp == item.stamp
                and stored.source == item.source
                and (stored.path == item.path or stored.path == path_text(item.path))
                and self.is_as_asked(stored)
                and not (wants_vectors and stored.vector_count < stored.chunk_count)
                and item.doc_id not in self.aliases
            ):
                unchanged.append(stored)
            else:
                doubtful.append(item)
        if doubtful and self._source.keeps_copies:
            for stored in held.values():
                if is_local(stored.path):
                    self.holders[stored.content_hash].append(stored.doc_id)
        return unchanged, doubtful

    def plan(self, items: Sequence[Item]) -> Iterator[Change | Refusal]:
        for step in batched(items, FILES_A_STEP):
            records = self._records(doc_id for item in step for doc_id in self._ids(item))
            for item in step:
                stored = self._among(records, item)
                try:
                    plan = self._decide(item, self._open(item, stored), stored)
                    if isinstance(plan, Change) and plan.work == "read" and not plan.snapshot.path:
                        plan = self._decide(item, self._open(item, None), stored)
                    yield plan
                except ReadError as error:
                    yield Refusal(item, str(error))

    def stored(self, item: Item) -> DocumentRecord | None:
        return self._among(self._records(self._ids(item)), item)

    def meta_for(self, stored: DocumentRecord | None) -> Meta:
        meta: Meta = self._given.get("meta", stored.meta if stored else {})
        return meta

    def attempt(self, change: Change) -> str:
        """Names a reading of a file, so that one which proved fatal is not repeated."""
        content, meta = change.snapshot.content_hash, change.origin.meta
        return digest(content, meta, READER_VERSION, remembered(change.reading), self.chunking)

    def _open(self, item: Item, stored: DocumentRecord | None) -> Snapshot:
        return self._source.open(item, stored)

    def _asked(
        self, item: Item, last: DocumentRecord | None, snapshot: Snapshot
    ) -> tuple[Meta, str, ReadOptions]:
        return self.meta_for(last), self._title_for(last), self._reading_for(last, snapshot)

    def _given_fields(self, change: Change) -> Meta:
        given: Meta = self._given.get("meta", {})
        return given | change.snapshot.sidecar

    def _decide(self, item: Item, snapshot: Snapshot, stored: DocumentRecord | None) -> Change | Refusal:
        action: Action = "updated" if stored and stored.revision else "added"
        last = stored if self._source.remembers else None
        asked = self._asked(item, last, snapshot)
        inherits_ids = bool(stored and stored.inherited_ids and stored.doc_id == item.doc_id)
        change = Change(
            "read", action, item, snapshot, *asked, stored.doc_id if stored else None, inherits_ids
        )
        change = self._with_updates(change, last)
        if stored and (own := self._starting_from(stored, change)):
            is_unchanged = own.work != "cut" and has_labels(stored, change.origin)
            change = own._replace(action="unchanged") if is_unchanged else own
        needs_worker = change.work in ("read", "cut") and not self._options.retry_failed
        if stored and stored.fatal and needs_worker and stored.fatal == self.attempt(change):
            return Refusal(item, stored.cause or "", stored.fatal)
        change = change if change.original else self._borrowing(change) or change
        if change.work == "read":
            self.parts.require_transform(item.file)
        if change.work in ("read", "cut"):
            self.parts.require_strategy(item.file)
        return change

    def _borrowing(self, change: Change) -> Change | None:
        holders = self.holders.get(change.snapshot.content_hash, [])[-ORIGINALS_TRIED:]
        records = self._records(holders).values() if holders and self._source.keeps_copies else ()
        files = [
            record for record in records if not outer_id(record.stamp) and not outer_id(change.item.stamp)
        ]
        gone = {record.doc_id for record in files if not os.path.lexists(record.path)}
        for record in sorted(records, key=lambda record: record.doc_id not in gone):
            if self.parts.lacks_transform and not record.transformed:
                continue
            wanted = change
            # A file that has moved keeps what it was given.
            if change.known_as is None and record.doc_id in gone and record.source == change.item.source:
                reading = self._reading_for(record, change.snapshot)
                wanted = change._replace(
                    meta=self.meta_for(record), title=self._title_for(record), reading=reading
                )
                wanted = self._with_updates(wanted, record)
            if borrowed := self._starting_from(record, wanted):
                return borrowed
            if self.parts.transform and wanted is not change:  # it is read again, though it has only moved
                return wanted
        return None

    def _starting_from(self, record: DocumentRecord, change: Change) -> Change | None:
        if record.dated:
            change = change._replace(snapshot=change.snapshot._replace(modified=record.modified))
        work = work_needed(
            record, Wanted(change.origin, change.reading, self.chunking, self._options.vectors)
        )
        work = self.parts.work_from(record, work)
        original = Original(record.doc_id, record.revision, record.path)
        return None if work == "read" else change._replace(work=work, original=original)

    def _with_updates(self, change: Change, stored: DocumentRecord | None) -> Change:
        updates = standing_updates(stored.updates, self._given_fields(change)) if stored else {}
        return change._replace(meta=with_updates(change.meta, updates), updates=updates)

    def _title_for(self, stored: DocumentRecord | None) -> str:
        return str(self._given.get("title", stored.asked_title if stored else ""))

    def _reading_for(self, stored: DocumentRecord | None, snapshot: Snapshot) -> ReadOptions:
        """A document keeps its own options until a run gives others. OCR is off for one run only."""
        own: dict[str, Any] = {
            name: value
            for name, value in (stored.reading.options.items() if stored else ())
            if name in PER_DOCUMENT and name not in self._given and (name, value) != ("ocr", "off")
        }
        return self._reading_with(**own, charset=snapshot.charset, sheets=snapshot.sheets)

    def _among(self, records: Mapping[str, DocumentRecord], item: Item) -> DocumentRecord | None:
        """The item's own record, or else an alias's."""
        return next((records[doc_id] for doc_id in self._ids(item) if doc_id in records), None)

    def _ids(self, item: Item) -> list[str]:
        return [item.doc_id, *self.aliases.get(item.doc_id, ())]

    def _records(self, doc_ids: Iterable[str]) -> dict[str, DocumentRecord]:
        return {record.doc_id: record for record in self._store.records(list(doc_ids))}
