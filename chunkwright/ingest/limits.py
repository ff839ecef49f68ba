"""What no reader is given: files that would fill the memory or the stack. Each is judged unread."""

import stat
from pathlib import Path

from chunkwright.model.errors import ReadError
from chunkwright.model.paths import os_cause

MAX_FILE_BYTES = 4 << 30  # a thousand pages scanned in colour
MAX_TEXT_BYTES = 512 << 20  # text is held in memory whole
MAX_UNPACKED_BYTES = 4 << 30  # a full worksheet of a million rows, or slides with films
MAX_MEMBERS = 100_000
MAX_NESTING = 256  # elements within elements; also the bound of libxml2, which parses Office files

PIECE_BYTES = 1 << 20  # of a file that is copied
ZIP_SIGNATURES = (b"PK\3\4", b"PK\5\6")
TOO_DEEP = f"too large: its parts are nested too deeply; the limit is {MAX_NESTING} levels"


def check_limits(path: Path) -> None:
    """From the file's size and an archive's list of members, so the refusal is quick."""
    check_size(path, MAX_FILE_BYTES)
    with path.open("rb") as file:
        if file.read(4) in ZIP_SIGNATURES:
            _check_archive(path)


def check_size(path: Path, limit: int) -> None:
    require_within(path.stat().st_size, limit)


def require_within(size: int, limit: int) -> None:
    if size > limit:
        raise ReadError(f"too large: the file is over {limit >> 20:,} MB; split it")


def _check_archive(path: Path) -> None:
    """The stated sizes can be trusted, since zipfile unpacks no more than is stated."""
    import zipfile  # a run over PDFs should not wait for it

    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise ReadError("corrupt: the file is cut short or damaged") from error
    if len(members) > MAX_MEMBERS:
        raise ReadError(f"too large: the archive has over {MAX_MEMBERS:,} members")
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise ReadError(f"too large: the file unpacks to over {MAX_UNPACKED_BYTES >> 20:,} MB")


def require_regular_file(path: Path) -> None:
    """Opening a pipe or a device could wait for ever."""
    try:
        mode = path.stat().st_mode
    except OSError as error:
        raise ReadError(os_cause(error)) from error
    if not stat.S_ISREG(mode):
        raise ReadError("not a regular file")
