"""Which document a file is: a source, and its path within that."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from chunkwright.model.chunk import digest
from chunkwright.model.errors import UsageError
from chunkwright.model.paths import PathLike, absolute, inside, is_local, path_text
from chunkwright.model.record import Summary
from chunkwright.sources.folder.walk import Walk
from chunkwright.sources.protocol import Item


class Root(NamedTuple):
    """A source's name, and the folder that its files' names start from."""

    name: str
    folder: str

    @classmethod
    def of(cls, stored: "Summary | Item") -> "Root":
        prefix = path_text(stored.path)[: -len(stored.file)]
        return cls(stored.source, prefix and str(Path(prefix)))

    @property
    def is_named(self) -> bool:
        return self.name != self.folder


def by_source(held: Collection[Summary]) -> dict[Root, list[Summary]]:
    """Without what was crawled, fetched or added, which no folder can say anything about."""
    groups: dict[tuple[str, str], list[Summary]] = defaultdict(list)
    for stored in held:
        groups[stored.source, stored.path[: -len(stored.file)]].append(stored)
    return {Root.of(group[0]): group for group in groups.values() if is_local(group[0].path)}


def identify(found: Walk, name: str | None, sources: Mapping[Root, list[Summary]]) -> list[Item]:
    """`name` is the user's for the source.

    A folder or file that the store knows as part of a source stays part of it.
    """
    known = _Known(sources)
    identified: list[Item] = []
    last_directory = last_folder = None
    for path, folder in found.files.items():
        directory, _, base = (place := path if path.isascii() else path_text(path)).rpartition(os.sep)
        # Files of one directory share a source, unless several named ones have files there.
        if directory != last_directory or folder != last_folder or directory in known.contested:
            last_directory, last_folder = directory, folder
            source, root = known.choose(place, path_text(folder), name)
            prefix, ids = place[len(inside(root)) : -len(base)].replace(os.sep, "/"), known.ids[source]
        file = prefix + base
        identified.append(Item(ids.get(file) or digest(source, file), source, file, path, found.stamps[path]))
    _refuse_namesakes(identified)
    return identified


def lone_item(given: PathLike) -> Item:
    """A file as `identify` would name it, were it named alone."""
    path = Path(absolute(given))
    source, file = path_text(path.parent), path_text(path.name)
    return Item(digest(source, file), source, file, str(path))


def find_aliases(items: Collection[Item], sources: Mapping[Root, list[Summary]]) -> dict[str, list[str]]:
    """For each document, those that hold its file as it was reached another way."""
    aliases: dict[str, list[str]] = {}
    unnamed = [source for source in sources if not source.is_named]
    names = {item.source for item in items}
    if all(names == {source.name} for source in unnamed):
        return aliases
    by_path = {path_text(item.path): item.doc_id for item in items}
    for stored in (stored for source in unnamed for stored in sources[source]):
        if (doc_id := by_path.get(stored.path, stored.doc_id)) != stored.doc_id:
            aliases.setdefault(doc_id, []).append(stored.doc_id)
    return aliases


def _refuse_namesakes(files: Collection[Item]) -> None:
    by_id = {file.doc_id: file for file in files}
    for file in files if len(by_id) < len(files) else ():
        if (rival := by_id[file.doc_id]) is not file:
            raise UsageError(
                f"{path_text(file.path)} and {path_text(rival.path)} would both be {file.file} in the source "
                f"{file.source}. Give each folder a --source of its own, or name the folder that holds both."
            )


class _Known:
    """For each folder between a stored file and its root, the sources that reach it."""

    def __init__(self, sources: Mapping[Root, list[Summary]]) -> None:
        self.ids: dict[str, dict[str, str]] = defaultdict(dict)  # to look one up is quicker than to hash it
        self._reaching: dict[str, set[Root]] = defaultdict(set)
        for source, held in sources.items():
            self.ids[source.name].update({stored.file: stored.doc_id for stored in held})
            for directory in {stored.path.rpartition(os.sep)[0] for stored in held}:
                for folder in _upwards(directory + os.sep, source.folder):
                    self._reaching[folder].add(source)
        self.contested = {folder for folder, around in self._reaching.items() if len(_named(around)) > 1}

    def choose(self, path: str, folder: str, name: str | None) -> Root:
        around = self._reaching.get(folder, set())
        if name is not None:
            return _widest([Root(name, folder), *(source for source in around if source.name == name)])
        for place in _upwards(path, folder):
            if named := _named(self._reaching.get(place, ())):
                return _widest([source for source in named if self._holds(source, path)] or named)
        return _widest([Root(folder, folder), *around])

    def _holds(self, source: Root, path: str) -> bool:
        return Path(path).relative_to(source.folder).as_posix() in self.ids[source.name]


def _upwards(path: str, root: str) -> Iterator[str]:
    """The folders from the file's own up to `root`."""
    while path != root and path != (path := os.path.dirname(path)):  # noqa: PTH120 (a Path is slow)
        yield path


def _named(sources: Collection[Root]) -> list[Root]:
    return [source for source in sources if source.is_named]


def _widest(sources: list[Root]) -> Root:
    return min(sources, key=lambda source: (len(source.folder), source.name))
