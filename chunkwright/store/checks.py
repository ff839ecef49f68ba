"""What every store checks before it writes or searches."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chunkwright.model.errors import StoreError
from chunkwright.model.record import StoreSettings
from chunkwright.store.protocol import KeyedVectors, Store, Vectors, Written

IK_NEEDS_A_SERVER = "The ik analyzer needs a server with the IK plugin. A store in a file cannot use it."
SWAPPED = "A reindex has swapped this store since the run began. Run it again."
REINDEXING = "Another reindex is at work on this store. Run this again when it has ended."
DAMAGED_SPARE = (
    "The {0} store lacks chunks or vectors that it should have, so nothing was swapped. "
    "To drop it, run: chunkwright reindex --discard {0}"
)
_UNEVEN = "Vectors must be flat, and all of one length."


def merge_settings(stored: StoreSettings | None, wanted: StoreSettings) -> StoreSettings:
    if stored and stored.transformed:  # not even a run that began earlier may undo this
        wanted = replace(wanted, transformed=True)
    if stored is None or stored.dimensions is None:
        return wanted
    if wanted.model != stored.model:
        raise _other_vectors(stored, f"from {wanted.model}")
    if wanted.dimensions not in (None, stored.dimensions):
        raise _other_vectors(stored, f"of {wanted.dimensions} dimensions")
    return replace(wanted, dimensions=stored.dimensions)


def admit(store: Store, documents: Sequence[Written]) -> list[Written]:
    """Check documents that are about to be written, and give them their vectors at unit length."""
    if len({document.record.doc_id for document in documents}) != len(documents):
        raise StoreError("A batch holds the same document twice.")
    unit = [_checked(document) for document in documents]
    _admit_dimensions(store, {len(vector) for each in unit for _, vector in each.vectors.values()})
    return unit


def admit_vectors(
    store: Store, ordinals: Sequence[int], keys: Sequence[str], vectors: Vectors
) -> KeyedVectors:
    keyed = _keyed(ordinals, keys, vectors)
    _admit_dimensions(store, {len(vector) for _, vector in keyed.values()})
    return keyed


def _checked(document: Written) -> Written:
    record, chunks, vectors, *_ = document
    if any(chunk.doc_id != record.doc_id for chunk in chunks):
        raise StoreError(f"The chunks given for {record.file} belong to another document.")
    if len({chunk.ordinal for chunk in chunks}) != len(chunks):
        raise StoreError(f"Two chunks of {record.file} have the same ordinal.")
    if vectors.keys() - {chunk.ordinal for chunk in chunks}:
        raise StoreError(f"A vector given for {record.file} belongs to none of its chunks.")
    keyed = _keyed(list(vectors), [key for key, _ in vectors.values()], [row for _, row in vectors.values()])
    return document._replace(record=replace(record, vector_count=len(keyed)), vectors=keyed)


def _keyed(
    ordinals: Sequence[int], keys: Sequence[str], vectors: Vectors | Sequence[Vectors]
) -> KeyedVectors:
    if not len(ordinals) == len(keys) == len(vectors):
        raise StoreError("Each vector needs one ordinal and one key.")
    if not len(vectors):
        return {}
    if len({np.shape(vector) for vector in vectors}) > 1 or np.ndim(vectors[0]) != 1:
        raise StoreError(_UNEVEN)
    unit = _unit_length(np.asarray(vectors))
    return {int(ordinal): (key, vector) for ordinal, key, vector in zip(ordinals, keys, unit, strict=True)}


def _admit_dimensions(store: Store, lengths: set[int]) -> None:
    if not lengths:
        return
    if len(lengths) > 1:
        raise StoreError(_UNEVEN)
    if (settings := store.settings()) is None:
        raise StoreError("A store takes vectors only after it has recorded their model.")
    if settings.dimensions not in lengths:
        store.configure(replace(settings, dimensions=lengths.pop()))


def query_vector(settings: StoreSettings | None, vector: Vectors) -> Vectors | None:
    """The vector at unit length, or None where the store has none to compare it with."""
    if settings is None or settings.dimensions is None:
        return None
    if vector.size != settings.dimensions:
        raise _other_vectors(settings, f"of {vector.size} dimensions")
    return _unit_length(vector.ravel())


def _unit_length(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors.astype(np.float64), axis=-1, keepdims=True)
    if not np.all(np.isfinite(lengths) & (lengths > 0)):
        raise StoreError("A vector is all zeros or is not finite, so it has no direction to compare.")
    lengths[abs(lengths - 1) < 1e-6] = 1  # so a vector keeps its bits from store to store
    return np.ascontiguousarray(vectors / lengths, dtype="<f4")


def _other_vectors(stored: StoreSettings, other: str) -> StoreError:
    return StoreError(
        f"This store holds vectors from {stored.model} ({stored.dimensions} dimensions), which cannot be "
        f"compared with vectors {other}. Use that model, or change it with chunkwright reindex."
    )
