"""Adds one file that the caller hands over, under the caller's id."""

import os
from _thread import LockType
from collections.abc import Callable
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from threading import Lock
from weakref import WeakValueDictionary

from chunkwright.model.chunk import digest
from chunkwright.model.declaration import Request
from chunkwright.model.errors import StoreError
from chunkwright.model.options import LabelOptions, ReadOptions
from chunkwright.model.paths import ADDED
from chunkwright.model.record import DocumentRecord
from chunkwright.sources.folder.files import modified_time
from chunkwright.sources.given import DEFAULT_SOURCE, Content, Given, spooled
from chunkwright.sources.protocol import Item, Source
from chunkwright.store import Store
from chunkwright.sync.copies import copies_folder, drop_copies, keep_copy
from chunkwright.sync.nesting import with_inner_problems

_TURNS: "WeakValueDictionary[object, LockType]" = WeakValueDictionary()
_MAKING_A_TURN = Lock()


def add_file(
    content: Content,
    name: str,
    doc_id: str | None,
    request: Request,
    data: Path,
    open_store: Callable[[], Store],
    sync: Callable[[Source], str | None],
) -> DocumentRecord:
    """A copy is left in the folder `data`, unless it would hold what a transform removes."""
    labels, pages = request.of(LabelOptions), request.of(ReadOptions).pages
    keep = not callable(request.given.get("transform"))
    source = labels.source or DEFAULT_SOURCE
    turn = _turn(data, doc_id) if doc_id else nullcontext()
    with turn, spooled(content, name, copies_folder(data) if keep else None) as snapshot:
        snapshot = snapshot._replace(kept_in=str(data) if keep else "")
        if isinstance(content, str | os.PathLike):
            snapshot = snapshot._replace(modified=modified_time(Path(content).stat().st_mtime))
        store = open_store()
        doc_id = doc_id or _own_id(store, labels, source, name, snapshot.content_hash, pages)
        folders = {str(data), *(earlier.kept_in for earlier in store.records([doc_id]))}
        try:
            unembedded = sync(Given(Item(doc_id, source, name, ADDED + doc_id), snapshot))
        finally:  # an interruption may come after it is stored
            record = next(store.records([doc_id]), None)
            if record and record.content_hash == snapshot.content_hash:
                if keep and record.kept_in == snapshot.kept_in:
                    keep_copy(Path(snapshot.path), record)
                drop_copies(store, doc_id, folders)
    if record is None:
        raise StoreError(f"{name} was removed while it was being added.")
    return with_inner_problems(store, record, unembedded)


def _turn(*key: object) -> "LockType":
    """A document and those inside it are several writes, which two calls for one id must not interleave."""
    with _MAKING_A_TURN:
        return _TURNS.setdefault(key, Lock())


def _own_id(store: Store, labels: LabelOptions, *facts: object) -> str:
    """Only the same pages of a file, under the same labels, are the same document. So none is replaced."""
    ids = (digest(*facts, labels.title, labels.meta, number) for number in count())
    # A document's fields may have been changed since it was added.
    return next(
        doc_id
        for doc_id in ids
        if all(digest(held.chunk_meta) == digest(labels.meta) for held in store.records([doc_id]))
    )
