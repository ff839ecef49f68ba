"""Which stored documents a sync may remove. Where there is doubt, they stay."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from chunkwright.model.paths import inside, path_text
from chunkwright.model.record import Summary
from chunkwright.model.report import Outcome
from chunkwright.sources.folder.identity import Root
from chunkwright.sources.folder.walk import Walk
from chunkwright.sources.protocol import Item

# A subfolder that loses this many documents at once, and is itself still there, may be a mount point.
MANY = 10
EMPTIED = "the folder holds no documents now, as when a drive is not mounted, so none was removed"


class Removals(NamedTuple):
    deleted: list[Summary]
    left_behind: list[Summary]  # deleted from a named source that is now in another place
    withheld: list[Outcome]  # folders that look wrong, and so remove nothing


def plan_removals(
    found: Walk,
    files: Sequence[Item],
    sources: Mapping[Root, list[Summary]],
    arrived: Callable[[], Collection[str]],
) -> Removals:
    """`arrived` gives the hashes of the files that this run adds or changes."""
    plan = Removals([], [], [])
    if not found.folders and not found.empty:  # files named alone say nothing of the others
        return plan
    present = {file.doc_id for file in files}
    absent = {
        source: missing
        for source, held in sources.items()
        if (missing := [stored for stored in held if stored.doc_id not in present])
    }
    if not absent:
        return plan
    emptied = _emptied(found, [stored for missing in absent.values() for stored in missing], arrived)
    plan.withheld.extend(Outcome.failure(folder, EMPTIED) for folder in emptied)
    scope = _Scope(found, emptied)
    roots_now: dict[str, set[str]] = defaultdict(set)
    for file in {(file.source, file.path[: -len(file.file)]): file for file in files}.values():
        roots_now[file.source].add(Root.of(file).folder)

    for source, missing in absent.items():
        roots = roots_now[source.name]
        if source.is_named and not roots:
            continue  # the same path may be another disk or machine, so only the name can tell
        moved = bool(roots) and source.folder not in roots
        places = roots if moved else {source.folder}
        deleted = [each for each in missing if any(scope.lacks(Path(root, each.file)) for root in places)]
        if not moved:
            plan.deleted.extend(deleted)
        elif 2 * len(deleted) <= len(sources[source]):
            plan.left_behind.extend(deleted)
        else:  # a name given to the wrong folder looks like a remount in which most files were deleted
            cause = (
                f"most files of the source {source.name}, last read from {source.folder}, are not here, "
                "so none was removed"
            )
            plan.withheld.append(Outcome.failure(min(roots), cause))
    return plan


def _emptied(found: Walk, absent: Collection[Summary], arrived: Callable[[], Collection[str]]) -> list[str]:
    named = [
        folder
        for folder in map(path_text, found.empty)
        if any(stored.path.startswith(inside(folder)) for stored in absent)
    ]
    vacant: dict[str, list[str]] = {folder: [] for folder in map(path_text, found.vacant)}
    for stored in absent if vacant else ():
        for folder in vacant.keys() & set(map(str, Path(stored.path).parents)):
            vacant[folder].append(stored.content_hash)
    moved = arrived() if any(len(hashes) >= MANY for hashes in vacant.values()) else ()
    lost = {folder: sum(each not in moved for each in hashes) for folder, hashes in vacant.items()}
    within = tuple(map(inside, named))
    return named + [at for at in vacant if lost[at] >= MANY and not inside(at).startswith(within)]


class _Scope:
    """The places about which this walk can be believed."""

    def __init__(self, found: Walk, emptied: Collection[str]) -> None:
        self._globs = found.globs
        self._walked = [Path(path_text(folder)) for folder in found.folders]
        self._doubtful = {Path(path_text(path)) for path in (*found.empty, *found.unreachable, *emptied)}
        self._found = set(map(path_text, found.files))

    def lacks(self, path: Path) -> bool:
        tops = [top for top in self._walked if path.is_relative_to(top)]
        return (
            str(path) not in self._found
            and any(self._globs.admits(os.fspath(path.relative_to(top))) for top in tops)
            and self._doubtful.isdisjoint((path, *path.parents))
            and _is_absent(path)
        )


def _is_absent(path: Path) -> bool:
    """A walk also passes over files that exist, such as a hidden one that was ingested by name."""
    try:
        return path.is_dir() or not path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
