"""Which document a file is: a source, and its path within that."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from chunkwright.model.errors import UsageError
from chunkwright.model.record import Summary
from chunkwright.pipeline.walk import inside, path_text


class Source(NamedTuple):
    name: str
    root: str

    @classmethod
    def of(cls, stored: "Summary | SourceFile") -> "Source":
        prefix = path_text(stored.path)[: -len(stored.file)]
        return cls(stored.source, prefix and str(Path(prefix)))

    @property
    def is_named(self) -> bool:
        return self.name != self.root


class SourceFile(NamedTuple):
    doc_id: str
    source: str
    file: str
    path: str


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def by_source(held: Collection[Summary]) -> dict[Source, list[Summary]]:
    groups: dict[tuple[str, str], list[Summary]] = defaultdict(list)
    for stored in held:
        groups[stored.source, stored.path[: -len(stored.file)]].append(stored)
    return {Source.of(group[0]): group for group in groups.values()}


def identify(
    files: Mapping[str, str], name: str | None, sources: Mapping[Source, list[Summary]]
) -> list[SourceFile]:
    """`files` maps each file to the folder it was reached from, and `name` is the user's for the source.

    A folder or file that the store knows as part of a source stays part of it.
    """
    if name is not None and not name.strip():
        raise UsageError("--source needs a name.")
    known = _Known(sources)
    chosen: dict[tuple[str, str], tuple[str, int, dict[str, str]]] = {}
    identified: dict[str, SourceFile] = {}
    for path, folder in files.items():
        place = path_text(path)
        # Files of one directory share a source, unless several named ones have files there.
        directory = place[: place.rfind(os.sep)] or os.sep
        key = (place if directory in known.contested else directory, folder)
        if key not in chosen:
            source = known.choose(place, path_text(folder), name and path_text(name))
            chosen[key] = source.name, len(inside(source.root)), known.ids[source.name]
        source_name, start, ids = chosen[key]
        file = place[start:].replace(os.sep, "/")
        document = SourceFile(ids.get(file) or digest(source_name, file), source_name, file, path)
        if (rival := identified.setdefault(document.doc_id, document)) is not document:
            raise UsageError(
                f"{path_text(rival.path)} and {place} would both be {file} in the source {source_name}. "
                "Give each folder a --source of its own, or name the folder that holds both."
            )
    return list(identified.values())


class _Known:
    """For each folder between a stored file and its root, the sources that reach it."""

    def __init__(self, sources: Mapping[Source, list[Summary]]) -> None:
        self.ids: dict[str, dict[str, str]] = defaultdict(dict)  # to look one up is quicker than to hash it
        self._reaching: dict[str, set[Source]] = defaultdict(set)
        for source, held in sources.items():
            self.ids[source.name].update({stored.file: stored.doc_id for stored in held})
            for path in {
                stored.path[: stored.path.rfind(os.sep) + 1]: stored.path for stored in held
            }.values():
                for folder in _upwards(path, source.root):
                    self._reaching[folder].add(source)
        self.contested = {folder for folder, around in self._reaching.items() if len(_named(around)) > 1}

    def choose(self, path: str, folder: str, name: str | None) -> Source:
        around = self._reaching.get(folder, set())
        if name is not None:
            return _widest([Source(name, folder), *(source for source in around if source.name == name)])
        for place in _upwards(path, folder):
            if named := _named(self._reaching.get(place, ())):
                return _widest([source for source in named if self._holds(source, path)] or named)
        return _widest([Source(folder, folder), *around])

    def _holds(self, source: Source, path: str) -> bool:
        return Path(path).relative_to(source.root).as_posix() in self.ids[source.name]


def _upwards(path: str, root: str) -> Iterator[str]:
    """The folders from the file's own up to `root`."""
    for folder in map(str, Path(path).parents):
        yield folder
        if folder == root:
            return


def _named(sources: Collection[Source]) -> list[Source]:
    return [source for source in sources if source.is_named]


def _widest(sources: list[Source]) -> Source:
    return min(sources, key=lambda source: (len(source.root), source.name))
