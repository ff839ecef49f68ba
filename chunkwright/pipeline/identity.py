"""Which document a file is: a source, and its path within that."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from chunkwright.model.errors import UsageError
from chunkwright.model.record import DocumentRecord
from chunkwright.pipeline.walk import path_text


class Source(NamedTuple):
    name: str
    root: Path

    @classmethod
    def of(cls, record: DocumentRecord) -> "Source":
        return cls(record.source, Path(record.path).parents[record.file.count("/")])

    @property
    def is_named(self) -> bool:
        return self.name != str(self.root)


class SourceFile(NamedTuple):
    doc_id: str
    source: str
    file: str
    path: Path


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def identify(
    files: Mapping[Path, Path], name: str | None, records: Iterable[DocumentRecord] = ()
) -> list[SourceFile]:
    """`files` maps each file to the folder it was reached from, and `name` is the user's for the source.

    A folder or file that the store knows as part of a source stays part of it.
    """
    if name is not None and not name.strip():
        raise UsageError("--source needs a name.")
    known = _sources_by_place(records)
    identified: dict[str, SourceFile] = {}
    for path, folder in files.items():
        place = Path(path_text(path))
        source = _choose_source(place, Path(path_text(folder)), name and path_text(name), known)
        file = place.relative_to(source.root).as_posix()
        document = SourceFile(digest(source.name, file), source.name, file, path)
        if (rival := identified.setdefault(document.doc_id, document)) is not document:
            raise UsageError(
                f"{path_text(rival.path)} and {place} would both be {file} in the source {source.name}. "
                "Give each folder a --source of its own, or name the folder that holds both."
            )
    return list(identified.values())


def _sources_by_place(records: Iterable[DocumentRecord]) -> dict[Path, set[Source]]:
    """For each stored file, and each folder from there up to its root, the sources that reach it."""
    known: dict[Path, set[Source]] = defaultdict(set)
    for record in records:
        source, path = Source.of(record), Path(record.path)
        for place in (path, *path.parents[: record.file.count("/") + 1]):
            known[place].add(source)
    return known


def _choose_source(path: Path, folder: Path, name: str | None, known: dict[Path, set[Source]]) -> Source:
    around = known.get(folder, set())
    if name is not None:
        return _widest([Source(name, folder), *(source for source in around if source.name == name)])
    for place in (path, *path.parents[: len(path.parts) - len(folder.parts)]):
        if named := [source for source in known.get(place, ()) if source.is_named]:
            return _widest(named)
    return _widest([Source(str(folder), folder), *around])


def _widest(sources: list[Source]) -> Source:
    return min(sources, key=lambda source: (len(source.root.parts), source.name))
