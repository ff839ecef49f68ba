"""From the paths a user names to the files that will be read.

Paths are plain strings here, since a `Path` costs more than the `stat` that an unchanged file needs.
"""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISDIR

from chunkwright.ingest import is_known_extension
from chunkwright.ingest.style_sheets import is_sheet
from chunkwright.model.errors import UsageError
from chunkwright.model.paths import HIDDEN_PREFIXES, PathLike, absolute, inside, os_cause, path_text
from chunkwright.model.report import Outcome
from chunkwright.sources.folder.files import SIDECAR_SUFFIX, stamp_of
from chunkwright.sources.globs import EVERYTHING, Globs

_URL = re.compile(r"\w{2,}://")


@dataclass(slots=True)
class Walk:
    globs: Globs = EVERYTHING
    files: dict[str, str] = field(default_factory=dict)  # each file, and the widest folder it came from
    stamps: dict[str, str] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)  # named by the user, and holding documents
    empty: list[str] = field(default_factory=list)  # named by the user, and holding none
    vacant: list[str] = field(default_factory=list)  # within those, and with no entries at all
    unreachable: dict[str, str] = field(default_factory=dict)  # missing or unreadable, with the cause
    skipped: set[str] = field(default_factory=set)

    def failures(self) -> list[Outcome]:
        return [Outcome.failure(path_text(path), cause) for path, cause in self.unreachable.items()]

    def state(self) -> object:
        sheets = {path: stamp_of(path, sidecar=False) for path in self.skipped if is_sheet(path)}
        return self.stamps, sheets, self.unreachable, self.vacant

    def paths(self) -> dict[Path, Path]:
        return {Path(file): Path(folder) for file, folder in self.files.items()}


def walk(paths: Iterable[PathLike], own: Collection[Path] = (), globs: Globs = EVERYTHING) -> Walk:
    """`own` holds the run's own store or output folder."""
    found = Walk(globs)
    named = list(dict.fromkeys(map(_local, paths)))
    files = found.files
    for path in named:
        try:
            is_folder = S_ISDIR(Path(path).stat().st_mode)
        except OSError as error:
            found.unreachable[path] = os_cause(error)
            continue
        if not is_folder:
            files.setdefault(path, str(Path(path).parent))
            found.stamps[path] = stamp_of(path)
        elif _enter(path, set(map(str, own)), found):
            found.folders.append(path)
        elif path not in found.unreachable:
            found.empty.append(path)
    if all(path in found.unreachable for path in named):
        causes = "; ".join(f"{failure.path}: {failure.cause}" for failure in found.failures())
        raise UsageError(f"Nothing to read, so nothing was changed. {causes or 'Name a file or a folder.'}")
    found.skipped = {path for path in found.skipped if path not in files}
    return found


def own_folders(*names: PathLike | None) -> set[Path]:
    """Those that a run writes into. Walked, their pictures would be taken for documents."""
    return {Path(name).resolve() for name in names if name}


def _local(given: PathLike) -> str:
    if isinstance(given, str) and _URL.match(given):  # it is not quoted, since it may hold a secret
        raise UsageError("A URL is no file or folder. ingest takes s3:// URLs, and crawl takes a site's.")
    return absolute(given)


def _enter(top: str, own: set[str], found: Walk) -> bool:
    """Returns whether the folder holds documents, wanted or not."""
    files, stamps, globs, start = found.files, found.stamps, found.globs, len(inside(top))
    has_documents = False
    unvisited = [top]
    while unvisited:
        folders, paths = _entries(unvisited.pop(), own, found)
        has_sidecars = SIDECAR_SUFFIX in "".join(paths)
        for path in paths:
            if has_sidecars and path.endswith(SIDECAR_SUFFIX):
                continue
            if is_document := is_known_extension(path[path.rfind(".") :]):
                has_documents = True
            if is_document and (globs is EVERYTHING or globs.admits(path[start:])):
                if files.setdefault(path, top) is not top:
                    files[path] = min(files[path], top, key=len)
                stamps[path] = stamp_of(path, has_sidecars)
            else:
                found.skipped.add(path)
        found.skipped.update(folder for folder in folders if globs.prunes(folder[start:]))
        unvisited += [folder for folder in reversed(folders) if not globs.prunes(folder[start:])]
    return has_documents


def _entries(folder: str, own: set[str], found: Walk) -> tuple[list[str], list[str]]:
    """The folders to enter, and the files."""
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except OSError as error:
        found.unreachable[folder] = os_cause(error)
        return [], []
    if not entries:
        found.vacant.append(folder)
    folders: list[str] = []
    files: list[str] = []
    for entry in entries:
        # A link to a folder can loop, or lead out of what the user named.
        leads_away = entry.is_symlink() and os.path.isdir(entry)  # noqa: PTH112 (it must not raise)
        if leads_away or entry.name.startswith(HIDDEN_PREFIXES) or entry.path in own:
            found.skipped.add(entry.path)
        else:
            (folders if entry.is_dir(follow_symlinks=False) else files).append(entry.path)
    return sorted(folders), sorted(files)
