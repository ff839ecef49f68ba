"""An export, added to a store."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chunkwright.model.cancelling import checkpoint
from chunkwright.model.declaration import Request, declared
from chunkwright.model.document import inner_id, outer_id
from chunkwright.model.errors import UsageError
from chunkwright.model.options import INGEST, Analyzer, ChunkOptions, StoreReadOptions
from chunkwright.model.paths import os_cause
from chunkwright.model.record import DocumentRecord, StoreSettings
from chunkwright.model.report import Action, Observer, Outcome, Report, gather
from chunkwright.store.batches import in_batches
from chunkwright.store.checks import IK_NEEDS_A_SERVER
from chunkwright.store.protocol import Store, Written
from chunkwright.sync.copies import releasing_copies
from chunkwright.sync.nesting import inner_ids, remove_whole
from chunkwright.transfer.archive import Archive

MUST_AGREE = ("model", *declared(ChunkOptions, StoreReadOptions))
KEPT = "the store has another revision, which was kept. Give --replace to take the export's."


def import_file(
    path: Path,
    open_store: Callable[[], Store],
    analyzer: Analyzer | None,
    observer: Observer,
    *,
    overwrite: bool,
    to_server: bool,
) -> Report:
    """The store is opened only once the export has proved sound."""
    request = Request(INGEST, {"analyzer": analyzer})
    with open_archive(path) as archive:
        if request.over(archive.settings).analyzer == "ik" and not to_server:
            raise UsageError(f"{IK_NEEDS_A_SERVER} Give --analyzer builtin.")
        listed, store = list_documents(archive), open_store()
        store.configure(joint_settings(store, archive.settings, analyzer))
        if archive.tuning and store.tuning() is None:
            store.set_tuning(archive.tuning)
        return gather(add_documents(store, archive, listed, observer, overwrite=overwrite), 0, observer)


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        if not path.is_file():
            raise UsageError(f"There is no file at {path}.")
        file = path.open("rb")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {os_cause(error)}") from error
    with file:
        yield Archive(file, str(path))


def joint_settings(store: Store, exported: StoreSettings, analyzer: Analyzer | None) -> StoreSettings:
    stored = store.settings()
    if stored is None or next(iter(store.records()), None) is None:
        return replace(exported, analyzer=analyzer or exported.analyzer)
    clashes = [
        f"{name.replace('_', '-')} is {getattr(stored, name)} in the store and {theirs} in the export"
        for name in MUST_AGREE
        if (theirs := getattr(exported, name)) != getattr(stored, name)
    ]
    if clashes:
        raise UsageError(f"Nothing was imported: {'; '.join(clashes)}. Import into a new store.")
    # Neither the analyzer nor the dictionary shapes a chunk.
    added = [term for term in exported.dictionary if term not in stored.dictionary]
    return replace(
        stored,
        transformed=exported.transformed,
        dimensions=exported.dimensions or stored.dimensions,
        analyzer=analyzer or stored.analyzer,
        dictionary=(*stored.dictionary, *added),
    )


class Exported(NamedTuple):
    revision: str
    outer_id: str


def list_documents(archive: Archive) -> dict[str, Exported]:
    """By id. All is read, so a bad file is refused before any write."""
    records = (document.record for document in archive.documents())
    return {record.doc_id: Exported(record.revision, outer_id(record.stamp)) for record in records}


def add_documents(
    store: Store, archive: Archive, listed: Mapping[str, Exported], observer: Observer, *, overwrite: bool
) -> Iterator[Outcome]:
    observer.started(len(listed))
    kept_out = set() if overwrite else _inside_other_revisions(store, listed)
    with store.loading(len(listed)):
        for batch in in_batches(archive.documents()):
            checkpoint()
            held = {record.doc_id: record for record in store.records([each.record.doc_id for each in batch])}
            planned = [(each, _action(each, held.get(each.record.doc_id), overwrite)) for each in batch]
            planned = [(each, "none" if each.record.doc_id in kept_out else act) for each, act in planned]
            for document, action in planned:
                if action == "updated":
                    yield from _drop_inner(store, held[document.record.doc_id], document.record)
            # Any copy of a file in the folder that the export names belongs to the store that it came from.
            due = [
                document._replace(record=replace(document.record, kept_in=""))
                for document, action in planned
                if action in ("added", "updated")
            ]
            with releasing_copies(store, filter(None, (held.get(each.record.doc_id) for each in due))):
                store.write(due)
            for document, action in planned:
                if action == "embedded":
                    _add_vectors(store, document)
                path, size = document.record.path, len(document.chunks)
                yield (
                    Outcome.failure(path, KEPT)
                    if action == "none"
                    else Outcome(path, action, chunk_count=size)
                )


def _inside_other_revisions(store: Store, listed: Mapping[str, Exported]) -> set[str]:
    """The documents that lie in a file of which the store has, and keeps, another revision."""
    outers = {each.outer_id for each in listed.values()} & listed.keys()
    held = store.records(outers) if outers else ()
    found, level = set[str](), {each.doc_id for each in held if each.revision != listed[each.doc_id].revision}
    while level:
        level = {doc_id for doc_id, each in listed.items() if each.outer_id in level} - found
        found |= level
    return found


def _drop_inner(store: Store, held: DocumentRecord, imported: DocumentRecord) -> Iterator[Outcome]:
    """The files that are inside the store's revision alone."""
    if dropped := set(inner_ids(held)) - {inner_id(imported.doc_id, file) for file in imported.inner}:
        paths = {record.doc_id: record.path for record in store.records(dropped)}
        yield from (Outcome(path, "removed") for path in remove_whole(store, paths).values())


def _action(document: Written, held: DocumentRecord | None, overwrite: bool) -> Action:
    if held is None:
        return "added"
    if held.revision != document.record.revision:
        return "updated" if overwrite else "none"
    return "embedded" if len(document.vectors) > held.vector_count else "unchanged"


def _add_vectors(store: Store, document: Written) -> None:
    keys, rows = zip(*document.vectors.values(), strict=True)
    record = document.record
    store.set_vectors(record.doc_id, record.revision, list(document.vectors), keys, np.stack(rows))
