"""The copies of added files, from which pages are drawn. They hold hidden text, so no store has them.

Each document has a folder, named by a hash of its id, in which a copy is named by a hash of its content.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chunkwright.model.chunk import digest
from chunkwright.model.paths import ADDED, PathLike, made_folder
from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.store import Store

COPIES = "copies"


def copies_folder(data: Path) -> Path:
    folder = made_folder(data) / COPIES
    folder.mkdir(0o700, exist_ok=True)
    return folder


def find_copy(record: DocumentRecord, data: Path) -> Path | None:
    """In the folder that it was put in, or else in `data`, to which that may have been moved."""
    places = (_place(folder, record) for folder in (record.kept_in, data) if folder)
    return next((place for place in places if place.is_file()), None)


def keep_copy(file: Path, record: DocumentRecord) -> None:
    """Once the record is stored, so that `drop_copies` never takes this for one that is left over."""
    place = _place(record.kept_in, record)
    while file.exists():
        place.parent.mkdir(0o700, exist_ok=True)
        with suppress(FileNotFoundError):  # another call has just removed the folder, as empty
            file.replace(place)


@contextmanager
def releasing_copies(store: Store, held: Iterable[Summary | DocumentRecord], *data: Path) -> Iterator[None]:
    """Around whatever may remove or replace these documents."""
    added = store.records([each.doc_id for each in held if each.path.startswith(ADDED)])
    folders = {record.doc_id: record.kept_in for record in added}
    try:
        yield
    finally:
        for doc_id, folder in folders.items():
            drop_copies(store, doc_id, {folder, *data})


def drop_copies(store: Store, doc_id: str, folders: Iterable[PathLike]) -> None:
    """Deletes the document's copies in these data folders, but for that of its present record."""
    for folder in (_folder(data, doc_id) for data in folders if data):
        # Listed before the record is read, so that no lock is needed against a call that adds it again.
        copies = list(folder.glob("*"))
        wanted = [_place(each.kept_in, each) for each in store.records([doc_id])] if copies else []
        for copy in set(copies) - set(wanted):
            copy.unlink(missing_ok=True)
        with suppress(OSError):  # it is not empty, or was never made
            folder.rmdir()


def _folder(data: PathLike, doc_id: str) -> Path:
    return Path(data, COPIES, digest(doc_id))


def _place(data: PathLike, record: DocumentRecord) -> Path:
    return _folder(data, record.doc_id) / digest(record.content_hash)
