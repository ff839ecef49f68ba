"""The export file: gzipped JSON Lines. Every version must stay readable."""

import gzip
import json
import zlib
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from typing import IO, TypeVar, get_origin

import numpy as np

from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError
from chunkwright.model.record import DocumentRecord, StoreSettings
from chunkwright.store.codec import (
    Json,
    dump_json,
    encoded_parts,
    part_count,
    record_from_json,
    record_to_json,
    settings_from_json,
)
from chunkwright.store.migrations import migrated_export
from chunkwright.store.protocol import Vectors, Written

VERSION = 2
OPENING = b'{"chunkwright_export":'
MAX_LINE_BYTES = 2**28
COMPRESSION = 3  # vectors hardly compress, so a higher level only costs time

Decoded = TypeVar("Decoded", StoreSettings, DocumentRecord, Chunk)


def is_export(file: IO[bytes]) -> bool:
    file.seek(0)
    try:
        with gzip.open(file) as lines:
            return lines.read(len(OPENING)) == OPENING
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False


def write_archive(
    file: IO[bytes], settings: StoreSettings, documents: Iterable[Written], tuning: bytes | None = None
) -> None:
    with gzip.GzipFile("", "wb", COMPRESSION, file, mtime=0) as packed:
        for line in _lines(settings, documents, tuning):
            packed.write(f"{dump_json(line)}\n".encode())


def _lines(settings: StoreSettings, documents: Iterable[Written], tuning: bytes | None) -> Iterator[Json]:
    header = {"chunkwright_export": VERSION, "settings": asdict(settings)}
    yield header | ({"tuning": b64encode(tuning).decode()} if tuning else {})
    totals = Counter(documents=0, chunks=0, vectors=0)
    for record, chunks, vectors, _, parsed, _ in documents:
        stored = record_to_json(record) | {"vector_count": len(vectors)}
        yield {"document": stored, "chunks": len(chunks), "parts": part_count(parsed)}
        for chunk in chunks:
            line: Json = {"chunk": chunk.to_json()}
            if keyed := vectors.get(chunk.ordinal):
                line |= {"key": keyed[0], "vector": b64encode(keyed[1].astype("<f4").tobytes()).decode()}
            yield line
        yield from ({"parsed": part} for part in encoded_parts(parsed))
        totals.update(documents=1, chunks=len(chunks), vectors=len(vectors))
    yield {"end": totals}


class Archive:
    """An open export. Its settings are read at once, and its documents as often as they are asked for."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        if not is_export(file):
            raise UsageError(f"{name} is not a Chunkwright export, or its beginning is damaged.")
        with self._reading() as lines:
            header = next(lines)
            if (version := header["chunkwright_export"]) > VERSION:
                raise UsageError(
                    f"{name} has export format {version}, and this Chunkwright reads up to format {VERSION}. "
                    "Upgrade Chunkwright to import it."
                )
            self._version = version
            self.settings = _well_typed(settings_from_json(header["settings"]))
            self.tuning = b64decode(header.get("tuning", ""), validate=True)

    def documents(self) -> Iterator[Written]:
        """The file is sound only if this runs to its end."""
        totals = Counter(documents=0, chunks=0, vectors=0)
        seen: set[str] = set()
        sizes = {self.settings.dimensions} - {None}
        with self._reading() as stored:
            next(stored)
            lines = migrated_export(stored) if self._version < VERSION else stored
            while "end" not in (line := next(lines)):
                document = _document(line, lines)
                _require(document.record.doc_id not in seen, f"it holds {document.record.file} twice")
                seen.add(document.record.doc_id)
                sizes |= {len(vector) for _, vector in document.vectors.values()}
                _require(len(sizes) <= 1, "its vectors differ in length")
                totals.update(documents=1, chunks=len(document.chunks), vectors=len(document.vectors))
                yield document
            _require(line["end"] == dict(totals), "it does not hold what its last line counts")
            _require(next(lines, None) is None, "it goes on after its last line")  # this checks gzip's CRC

    @contextmanager
    def _reading(self) -> Iterator[Iterator[Json]]:
        try:
            self._file.seek(0)
            with gzip.open(self._file) as packed:
                yield map(json.loads, iter(lambda: packed.readline(MAX_LINE_BYTES), b""))
        except (EOFError, StopIteration) as error:
            raise UsageError(f"{self._name} is cut short. Copy or export it again.") from error
        except KeyError as error:
            raise UsageError(f"{self._name} is damaged: a line lacks {error}.") from error
        except (OSError, zlib.error, ValueError, TypeError, AttributeError, RecursionError) as error:
            raise UsageError(f"{self._name} is damaged: {error}.") from error


def _document(line: Json, lines: Iterator[Json]) -> Written:
    record = _well_typed(record_from_json(line["document"]))
    chunks, vectors = [], {}
    for _ in range(line["chunks"]):
        entry = next(lines)
        chunks.append(chunk := _well_typed(Chunk.from_json(entry["chunk"])))
        if "vector" in entry:
            vectors[chunk.ordinal] = (str(entry["key"]), _vector(entry["vector"]))
    ordinals = {chunk.ordinal for chunk in chunks if chunk.doc_id == record.doc_id}
    _require(len(ordinals) == len(chunks), f"the chunks of {record.file} are mixed up")
    parts = [b64decode(next(lines)["parsed"], validate=True) for _ in range(line["parts"])]
    return Written(record, chunks, vectors, document=b"".join(parts) or None)


def _vector(encoded: str) -> Vectors:
    vector = np.frombuffer(b64decode(encoded, validate=True), "<f4")
    _require(bool(vector.any() and np.isfinite(vector).all()), "a vector is all zeros or is not finite")
    return vector


def _well_typed(decoded: Decoded) -> Decoded:
    for field in fields(decoded):
        kind = get_origin(field.type) or field.type
        if isinstance(kind, type) and kind in (str, int, bool, dict):
            _require(isinstance(getattr(decoded, field.name), kind), f"a {field.name} is of the wrong type")
    return decoded


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(fault)
