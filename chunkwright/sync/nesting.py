"""Stored documents of files inside files.

An outer document is written first, and lists its inner files. So whatever a run leaves undone, the next
finds by comparing that list with the store. An inner document's stamp names its outer one.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from chunkwright.model.chunk import digest
from chunkwright.model.document import INSIDE, InnerFile, inner_id, outer_id
from chunkwright.model.record import DocumentRecord, is_problem
from chunkwright.store import Store
from chunkwright.store.batches import batched

RECORDS_A_STEP = 200


def inner_stamps(outer: DocumentRecord) -> list[str]:
    """Each holds the file's content, what it inherits, and the outer document's id."""
    labels = digest(outer.source, outer.file, outer.path, outer.modified, outer.fields, outer.content_hash)
    return [f"{INSIDE}{_content(outer, file)}:{labels}:{outer.doc_id}" for file in outer.inner]


def same_content(stamp: str, other: str) -> bool:
    return stamp.split(":")[:2] == other.split(":")[:2]


def nest_request(request: str, stamps: Iterable[str]) -> str:
    """An outer document's `request`. By it, summaries alone show whether its inner ones are all there."""
    return digest(request, ordered) if (ordered := sorted(stamps)) else request


def inner_ids(outer: DocumentRecord) -> list[str]:
    return [*(inner_id(outer.doc_id, file) for file in outer.inner), *outer.dropped]


def inner_records(store: Store, outer: DocumentRecord) -> Iterator[DocumentRecord]:
    """However deep, each before those that lie in it."""
    for step in batched(inner_ids(outer), RECORDS_A_STEP):
        for record in list(store.records(step)):
            yield from (record, *inner_records(store, record))


def outer_records(store: Store, record: DocumentRecord) -> list[DocumentRecord]:
    """From the outermost that the store has, down to the record itself."""
    outer = next(store.records([doc_id]), None) if (doc_id := outer_id(record.stamp)) else None
    return [*(outer_records(store, outer) if outer else ()), record]


def inner_paths(store: Store, doc_ids: Sequence[str]) -> dict[str, str]:
    """Of all that lies in these documents, by id."""
    outers = (each for step in batched(doc_ids, RECORDS_A_STEP) for each in list(store.records(step)))
    return {inner.doc_id: inner.path for outer in outers for inner in inner_records(store, outer)}


def remove_inner(store: Store, doc_ids: Sequence[str]) -> dict[str, str]:
    """The deepest go first, so that an interruption leaves none that nothing lists. Returns their paths."""
    paths = inner_paths(store, doc_ids)
    for step in batched(list(reversed(paths)), RECORDS_A_STEP):
        store.remove(*step)
    return paths


def remove_whole(store: Store, paths: Mapping[str, str]) -> dict[str, str]:
    """These documents, by id, with all that lies in them. Returns the paths of them all."""
    inner = remove_inner(store, list(paths))
    store.remove(*paths)
    return {**paths, **inner}


def written_for(store: Store, outer: DocumentRecord) -> list[DocumentRecord]:
    """The inner documents that are of just this record."""
    ours = set(inner_stamps(outer))
    return [record for record in store.records(inner_ids(outer)) if record.stamp in ours]


def with_inner_problems(store: Store, outer: DocumentRecord, fault: str | None) -> DocumentRecord:
    """For a caller who gets this one record, and no report."""
    problems = [each for each in inner_records(store, outer) if each.status != "ok"]
    causes = sorted(f"{each.file.removeprefix(outer.file + '/')}: {each.cause}" for each in problems)
    is_partial = fault or any(is_problem(each.status) for each in problems)
    cause = "; ".join(filter(None, (outer.cause, fault, *causes))) or None
    return replace(outer, status="partial" if is_partial else outer.status, cause=cause)


def _content(outer: DocumentRecord, file: InnerFile) -> str:
    """One that was not unpacked is known by the outer file's."""
    return digest(file.content_hash or outer.content_hash)
