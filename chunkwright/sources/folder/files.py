"""One file on disk: the stamp by which a change shows, its content's hash, and its sidecar's fields."""

import hashlib
import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from chunkwright.ingest.limits import MAX_TEXT_BYTES, require_regular_file
from chunkwright.ingest.style_sheets import MAX_SHEET_BYTES, LinkedSheets, is_page, is_sheet, linked_sheets
from chunkwright.model.chunk import Meta
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.options import checked_meta
from chunkwright.model.paths import os_cause, path_text
from chunkwright.model.record import DocumentRecord
from chunkwright.sources.protocol import Snapshot

SIDECAR_SUFFIX = ".meta.json"
# A file system's clock moves in ticks, and a second write within one leaves the times as they were.
_TICK, _COARSE_TICK = 0.02, 2.0
_EPOCH = datetime.fromtimestamp(0, UTC)
_LATEST = 253_402_300_799  # the end of the year 9999; a damaged file system can claim any time

Locator = Callable[[str], str]  # gives where this machine has a file, or raises ReadError


def open_file(place: str, name: str, stored: DocumentRecord | None = None, locate: Locator = str) -> Snapshot:
    """`name` is its path in its source. It is hashed only if its stamp is not the stored one."""
    path = locate(place)
    file, stamp = Path(path), stamp_of(path)
    is_known = stored and stamp and stored.stamp == stamp and not is_page(name)
    hashed = stored.content_hash if stored and is_known else content_hash(path, stamp)
    try:
        facts = file.stat()
    except OSError as error:
        raise ReadError(os_cause(error)) from error
    found = sheets_beside(place, name, locate)
    return Snapshot(
        path,
        stamp + found.stamp,
        found.content_hash(hashed),
        facts.st_size,
        modified_time(facts.st_mtime),
        _sidecar_meta(file),
        sheets=found.files,
        is_current=lambda: stamp_of(path) == stamp,
    )


def sheets_beside(place: str, name: str, locate: Locator = str) -> LinkedSheets:
    """As for a browser, a page's relative link may lead above its source, but here only to a `.css` file."""

    def fetch(sheet: str) -> tuple[Path | None, str]:
        stamp = ""
        with suppress(OSError, ValueError, ReadError):
            path = locate(root + sheet)
            _outlast_tick(stamp := stamp_of(path, sidecar=False))
            file = Path(os.path.realpath(path))
            is_readable = is_sheet(file.name) and file.is_file() and os.access(file, os.R_OK)
            if is_readable and file.stat().st_size <= MAX_SHEET_BYTES:
                return file, stamp
        return None, stamp

    with suppress(OSError):  # its reader says why
        if (
            is_page(name)
            and (page := Path(locate(place))).is_file()
            and page.stat().st_size <= MAX_TEXT_BYTES
        ):
            root = source_root(os.path.abspath(place), name)  # noqa: PTH100 (a link's own folder counts)
            return linked_sheets(page, name, fetch)
    return LinkedSheets()


def source_root(path: str, name: str) -> str:
    return path.rsplit(os.sep, name.count("/") + 1)[0] + os.sep


def modified_time(seconds: float) -> str:
    return (_EPOCH + timedelta(seconds=min(max(0, int(seconds)), _LATEST))).isoformat()


def sidecar_fields(name: str, read: Callable[[], bytes]) -> Meta:
    """A field that is null is left out."""
    try:
        fields = json.loads(read())
        if not isinstance(fields, dict):
            raise ValueError("it must hold one JSON object")
        return checked_meta({key: value for key, value in fields.items() if value is not None})
    except (OSError, ValueError, RecursionError, UsageError) as error:
        raise ReadError(f"cannot use {path_text(name)}: {error}") from error


def content_hash(path: str, stamp: str) -> str:
    require_regular_file(file := Path(path))
    _outlast_tick(stamp)
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise ReadError(os_cause(error)) from error


def stamp_of(path: str, sidecar: bool = True) -> str:
    """Empty where the file cannot be reached. `sidecar` is False where it is known to have none.

    `cp -p` and `rsync -t` set the modification time, so the inode and its time of change count too.
    """
    try:
        facts = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
    except OSError:
        return ""
    stamp = f"{facts.st_size}:{facts.st_mtime_ns}:{facts.st_ctime_ns}:{facts.st_ino}"
    if sidecar and os.path.lexists(path + SIDECAR_SUFFIX):
        return f"{stamp}+{stamp_of(path + SIDECAR_SUFFIX, sidecar=False)}"
    return stamp


def _outlast_tick(stamp: str) -> None:
    """Wait until any further write would change the stamp."""
    for part in filter(None, stamp.split("+")):
        moments = [int(time_ns) / 1e9 for time_ns in part.split(":")[1:3]]
        tick = _COARSE_TICK if all(moment.is_integer() for moment in moments) else _TICK
        for moment in moments:
            if abs(age := time.time() - moment) < tick:
                time.sleep(tick - age)


def _sidecar_meta(path: Path) -> Meta:
    sidecar = path.with_name(path.name + SIDECAR_SUFFIX)
    # A name at the file system's limit leaves no room for a sidecar's.
    return sidecar_fields(sidecar.name, sidecar.read_bytes) if os.path.lexists(sidecar) else {}
