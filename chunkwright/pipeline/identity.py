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


def is_web(path: str) -> bool:
    """A crawled document's `path` and `file` are its URL."""
    return path.startswith(("http://", "https://"))


def source_name(name: str | None) -> str | None:
    if name is not None and not name.strip():
        raise UsageError("--source needs a name.")
    return name and path_text(name)


def by_source(held: Collection[Summary]) -> dict[Source, list[Summary]]:
    """Without what was crawled, which no folder can say anything about."""
    groups: dict[tuple[str, str], list[Summary]] = defaultdict(list)
    for stored in held:
        groups[stored.source, stored.path[: -len(stored.file)]].append(stored)
    return {Source.of(group[0]): group for group in groups.values() if not is_web(group[0].path)}


def identify(
    files: Mapping[str, str], name: str | None, sources: Mapping[Source, list[Summary]]
) -> list[SourceFile]:
    """`files` maps each file to the folder it was reached from, and `name` is the user's for the source.

    A folder or file that the store knows as part of a source stays part of it.
    """
    known, name = _Known(sources), source_name(name)
    identified: list[SourceFile] = []
    last_directory = last_folder = None
    for path, folder in files.items():
        directory, _, base = (place := path if path.isascii() else path_text(path)).rpartition(os.sep)
        # Files of one directory share a source, unless several named ones have files there.
        if directory != last_directory or folder != last_folder or directory in known.contested:
            last_directory, last_folder = directory, folder
            source, root = known.choose(place, path_text(folder), name)
            prefix, ids = place[len(inside(root)) : -len(base)].replace(os.sep, "/"), known.ids[source]
        file = prefix + base
        identified.append(SourceFile(ids.get(file) or digest(source, file), source, file, path))
    _refuse_namesakes(identified)
    return identified


def _refuse_namesakes(files: Collection[SourceFile]) -> None:
    by_id = {file.doc_id: file for file in files}
    for file in files if len(by_id) < len(files) else ():
        if (rival := by_id[file.doc_id]) is not file:
            raise UsageError(
                f"{path_text(file.path)} and {path_text(rival.path)} would both be {file.file} in the source "
                f"{file.source}. Give each folder a --source of its own, or name the folder that holds both."
            )


class _Known:
    """For each folder between a stored file and its root, the sources that reach it."""

    def __init__(self, sources: Mapping[Source, list[Summary]]) -> None:
        self.ids: dict[str, dict[str, str]] = defaultdict(dict)  # to look one up is quicker than to hash it
        self._reaching: dict[str, set[Source]] = defaultdict(set)
        for source, held in sources.items():
            self.ids[source.name].update({stored.file: stored.doc_id for stored in held})
            for directory in {stored.path.rpartition(os.sep)[0] for stored in held}:
                for folder in _upwards(directory + os.sep, source.root):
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
    while path != root and path != (path := os.path.dirname(path)):  # noqa: PTH120 (a Path is slow)
        yield path


def _named(sources: Collection[Source]) -> list[Source]:
    return [source for source in sources if source.is_named]


def _widest(sources: list[Source]) -> Source:
    return min(sources, key=lambda source: (len(source.root), source.name))
