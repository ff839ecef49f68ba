"""Gives a moved, copied or touched file the chunks and vectors that the store has for its content."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chunkwright.model.chunk import Chunk
from chunkwright.model.record import DocumentRecord
from chunkwright.pipeline.sync.planning import Change, Donor
from chunkwright.store import KeyedVectors, Store


class Loan(NamedTuple):
    record: DocumentRecord
    chunks: list[Chunk]
    vectors: KeyedVectors


def loans(store: Store, changes: Sequence[Change]) -> Iterator[tuple[Change, Loan | None]]:
    """None where another run has replaced the donor since the plan was made."""
    wanted = Counter(change.donor for change in changes if change.donor)
    donors = {donor.doc_id: donor for donor in wanted}
    held: dict[Donor, Loan | None] = {}
    # New files first, since they overwrite no donor.
    for change in sorted(changes, key=lambda change: (change.file.doc_id in donors, change.donor)):
        assert change.donor
        # Where two files have swapped names, each is the other's donor, and is read before it is overwritten.
        for donor in (change.donor, donors.get(change.file.doc_id)):
            if donor and wanted[donor] and donor not in held:
                held[donor] = _read(store, donor)
        wanted[change.donor] -= 1
        yield change, held[change.donor] if wanted[change.donor] else held.pop(change.donor)


def _read(store: Store, donor: Donor) -> Loan | None:
    chunks, vectors = store.chunks(donor.doc_id), store.vectors(donor.doc_id)
    record = next(store.records([donor.doc_id]), None)
    if record is None or record.chunk_count != len(chunks):
        return None
    is_whole = {record.revision, *(chunk.revision for chunk in chunks)} == {donor.revision}
    return Loan(record, chunks, vectors) if is_whole else None
