"""Plans the files inside a file as items of their own, which take what they are asked from the outer one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from chunkwright.ingest.unpacking import Unpacking, is_unknown_kind
from chunkwright.model.chunk import Meta, digest
from chunkwright.model.document import INSIDE, inner_id, outer_id
from chunkwright.model.options import ReadOptions
from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.sources.protocol import Item, Snapshot
from chunkwright.sync.nesting import inner_stamps, nest_request, same_content
from chunkwright.sync.planning import Change, Planner, Refusal
from chunkwright.sync.records import current_record
from chunkwright.workers.jobs import Failure

# Failures that the same content would meet again, and that are not worth opening the outer file for.
LASTING = ("corrupt", "empty", "too large", "encoding", "unsupported: the content")


class Inherited(NamedTuple):
    snapshot: Snapshot  # with no path, unless the outer file has just been read
    meta: Meta
    reading: ReadOptions
    cause: str  # why it was not unpacked
    unpacking: Unpacking | None


class NestPlanner(Planner):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.outermost: dict[str, str] = {}  # for each inner document that was planned
        self._held: dict[str, list[Summary]] = defaultdict(list)  # by their outer document
        self._inherited: dict[str, Inherited] = {}
        self._given_up = digest(self.request, bool(self._reading.password))

    def without_inner(self, summaries: Iterable[Summary]) -> list[Summary]:
        """Sources know nothing of the others, which are noted here."""
        outermost: list[Summary] = []
        for stored in summaries:
            is_inner = stored.stamp.startswith(INSIDE)
            (self._held[outer_id(stored.stamp)] if is_inner else outermost).append(stored)
        return outermost

    def is_as_asked(self, stored: Summary) -> bool:
        if not (inner := self._held.get(stored.doc_id)):
            return super().is_as_asked(stored)
        return (
            stored.request == nest_request(self.request, (each.stamp for each in inner))
            and super().is_as_asked(stored._replace(request=self.request))
            and all(self.is_as_asked(each) or self._has_given_up(each) for each in inner)
        )

    def sift(self, items: Sequence[Item], held: Mapping[str, Summary]) -> tuple[list[Summary], list[Item]]:
        if not self._held:
            return super().sift(items, held)
        troubled = {doc_id for doc_id in self._held if not all(map(self._is_done, self._within(doc_id)))}
        marked = [item._replace(stamp=None) if item.doc_id in troubled else item for item in items]
        unchanged, doubtful = super().sift(marked, held)
        return unchanged + [each for outer in unchanged for each in self._within(outer.doc_id)], doubtful

    def enter(self, change: Change, outer: DocumentRecord) -> list[Item]:
        """The outer document's inner files, which can be planned until they are left."""
        items = []
        for number, (file, stamp) in enumerate(zip(outer.inner, inner_stamps(outer), strict=True)):
            doc_id, at = inner_id(outer.doc_id, file), change.unpacking and change.unpacking.within(number)
            facts = stamp, file.content_hash, file.size, outer.modified
            path = str(at.path(file)) if at else ""
            snapshot, reading = (
                Snapshot(path, *facts, {}),
                change.reading.for_inner_file(file),
            )
            self._inherited[doc_id] = Inherited(snapshot, outer.fields, reading, file.cause, at)
            self.outermost[doc_id] = self.outermost.get(outer.doc_id, outer.doc_id)
            names = f"{outer.file}/{file.name}", f"{outer.path}/{file.name}"
            items.append(Item(doc_id, outer.source, *names, stamp))
        return items

    def leave(self, items: Iterable[Item]) -> None:
        for item in items:
            self._inherited.pop(item.doc_id, None)

    def unpacking(self, item: Item) -> Unpacking | None:
        return self._inherited[item.doc_id].unpacking

    def fields(self, item: Item) -> Meta:
        return self._inherited[item.doc_id].meta

    def failing(self, item: Item, last: DocumentRecord, failure: Failure) -> DocumentRecord:
        """What the record of a failed inner file must remember."""
        is_locked = failure.cause.startswith("encrypted") and not self._reading.password
        is_unknown = is_unknown_kind(item.file, failure.cause)
        is_lasting = failure.fatal or is_locked or is_unknown or failure.cause.startswith(LASTING)
        request = self._given_up if is_lasting else ""
        return replace(last, meta=self.fields(item), request=request, stamp=item.stamp or "")

    def _open(self, item: Item, stored: DocumentRecord | None) -> Snapshot:
        return self._inherited[item.doc_id].snapshot if outer_id(item.stamp) else super()._open(item, stored)

    def _asked(
        self, item: Item, last: DocumentRecord | None, snapshot: Snapshot
    ) -> tuple[Meta, str, ReadOptions]:
        if not outer_id(item.stamp):
            return super()._asked(item, last, snapshot)
        return self.fields(item), "", self._inherited[item.doc_id].reading

    def _given_fields(self, change: Change) -> Meta:
        return change.meta if outer_id(change.item.stamp) else super()._given_fields(change)

    def _decide(self, item: Item, snapshot: Snapshot, stored: DocumentRecord | None) -> Change | Refusal:
        if outer_id(item.stamp):
            if cause := self._inherited[item.doc_id].cause:
                return Refusal(item, cause)
            if stored and self._stays_failed(item, stored):
                return Refusal(item, stored.cause or "", stored.fatal)
        change = super()._decide(item, snapshot, stored)
        if isinstance(change, Refusal) or not stored:
            return change
        former = {inner_id(stored.doc_id, file) for file in stored.inner}
        former.update(self._records(stored.dropped) if stored.dropped else ())
        former.update(each.doc_id for each in self._held.get(stored.doc_id, ()))
        return change._replace(former=frozenset(former))

    def _starting_from(self, record: DocumentRecord, change: Change) -> Change | None:
        """None also where only the file itself can give what an inner one needs."""
        start = super()._starting_from(record, change)
        if not (start and record.inner):
            return start
        items = self.enter(start, current_record(start, record, self))
        try:
            return None if any(map(self._needs_content, self.plan(items))) else start
        finally:
            self.leave(items)

    def _needs_content(self, plan: Change | Refusal) -> bool:
        if isinstance(plan, Change) and plan.work != "cut":
            return plan.work == "read"
        stored = self.stored(plan.item)
        if isinstance(plan, Change):  # the store's copy of it may be what failed
            return bool(stored and stored.status == "failed")
        return not (plan.attempt or (stored and self._stays_failed(plan.item, stored)))

    def _stays_failed(self, item: Item, stored: DocumentRecord) -> bool:
        return self._has_given_up(stored) and same_content(stored.stamp, item.stamp or "")

    def _has_given_up(self, stored: Summary | DocumentRecord) -> bool:
        is_failure = stored.status in ("failed", "skipped") and stored.request == self._given_up
        return is_failure and not self._options.retry_failed

    def _is_done(self, stored: Summary) -> bool:
        return stored.status == "ok" and not (
            self._options.vectors and stored.vector_count < stored.chunk_count
        )

    def _within(self, doc_id: str) -> Iterator[Summary]:
        for inner in self._held.get(doc_id, ()):
            yield from (inner, *self._within(inner.doc_id))
