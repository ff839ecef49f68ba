"""Reading a store that this process may not write.

SQLite's readers lock through the `-wal` and `-shm` files, which such a process cannot make. Where a writer
has made them they are used. Otherwise the store is read without locks, and since someone else may still
write to it, its files are compared before and after each transaction.
"""

import os
import sys
from pathlib import Path
from typing import NamedTuple

Stamp = tuple[int, ...]  # empty for a file that is absent

LOCKED = "mode=ro"
_FILE_ALONE = "mode=ro&immutable=1"  # which would overlook a log
_WITH_LOG = f"mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none"


class View(NamedTuple):
    """How to open the files as they are now. A connection is good for as long as this stays the same."""

    options: str
    stamps: tuple[Stamp, ...]


def why_unwritable(path: Path) -> str | None:
    file = path.resolve()
    for place, name in ((file.parent, "folder"), (file, "file")):
        if place.exists() and not os.access(place, os.W_OK):
            is_mount = sys.platform != "win32" and os.statvfs(place).f_flag & os.ST_RDONLY
            return "it is on a read-only mount" if is_mount else f"its {name} is read-only for this user"
    return None


def current_view(path: Path) -> View:
    file = path.resolve()
    main, log, locks, journal = (_stamp(f"{file}{ending}") for ending in ("", "-wal", "-shm", "-journal"))
    has_entries = bool(log) and log[1] > 0
    if (log and locks) or journal or (has_entries and os.access(file.parent, os.W_OK)):
        return View(LOCKED, (main[:1], log[:1], locks[:1]))  # SQLite sees any change but a new file
    return View(_WITH_LOG, (main, log)) if has_entries else View(_FILE_ALONE, (main,))


def needs_private_index(view: View) -> bool:
    """In its exclusive mode SQLite keeps the log's index in memory, and needs no `-shm` file."""
    return view.options == _WITH_LOG


def was_disturbed(path: Path, view: View) -> bool:
    """True if what was read without locks may be part old and part new."""
    if view.options == LOCKED:
        return False
    return content_stamps(path)[: len(view.stamps)] != view.stamps


def content_stamps(path: Path) -> tuple[Stamp, ...]:
    """These change with every write."""
    file = path.resolve()
    return _stamp(str(file)), _stamp(f"{file}-wal")


def _stamp(file: str) -> Stamp:
    try:
        found = os.stat(file)  # noqa: PTH116
    except FileNotFoundError:
        return ()
    return (
        found.st_ino,
        found.st_size,
        found.st_mtime_ns,
    )  # not ctime, which SQLite changes when root opens a log
