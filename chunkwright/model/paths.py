"""Paths as users name them and as stores keep them."""

import os
import re
import unicodedata
from pathlib import Path, PureWindowsPath

from chunkwright.model.errors import UsageError

PathLike = str | os.PathLike[str]

LONGEST_NAME = 255  # characters, as on most file systems
ADDED = "added:"  # with its id, the `path` of a document that was handed over
HIDDEN_PREFIXES = (".", "~$")  # the second marks Office's lock files
_ELSEWHERE = re.compile(rf"{ADDED}|[a-z]\w+://")
_STEM_BYTES, _SUFFIX_BYTES = 200, 40
_UNSAFE = re.compile(r'[\\/:*?"<>|\x00-\x1f]')


def path_text(path: PathLike) -> str:
    """A name that is not UTF-8 keeps its odd bytes as escapes, so that it can be stored and printed."""
    if isinstance(path, str) and path.isascii():
        return path
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def is_web(path: str) -> bool:
    """A crawled document's `path` and `file` are its URL."""
    return path.startswith(("http://", "https://"))


def is_local(path: str) -> bool:
    """Whether a document's `path` is a file's, and neither a URL nor that of an added document."""
    return not _ELSEWHERE.match(path)


def plain_name(given: str) -> str:
    """Of a file that is handed over, without any folders."""
    name = unicodedata.normalize("NFC", PureWindowsPath(given).name).strip()  # it parts at either slash
    if not name.strip(".") or not is_one_line(name):
        raise UsageError("The file needs an ordinary name, such as report.pdf.")
    if len(name) > LONGEST_NAME:
        raise UsageError(f"The file's name is longer than {LONGEST_NAME} characters.")
    return name


def disk_name(name: str) -> str:
    """One that any file system takes, with no folders in it."""
    stem, suffix = os.path.splitext(_UNSAFE.sub("_", name))  # noqa: PTH122 (a Path would take ".." apart)
    return _clipped(stem, _STEM_BYTES) + _clipped(suffix, _SUFFIX_BYTES)


def _clipped(text: str, size: int) -> str:
    return text.encode(errors="ignore")[:size].decode(errors="ignore")


def is_one_line(text: str) -> bool:
    return not any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text)


def inside(folder: str) -> str:
    """How the paths within a folder begin."""
    return folder.rstrip(os.sep) + os.sep


def absolute(given: PathLike) -> str:
    if not os.fspath(given):  # an unset shell variable must not come to mean the working directory
        raise UsageError("A path is empty.")
    path = Path(given)
    # A link to a file keeps its own name, as it does when its folder is walked.
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises where a folder is unreadable)
        return str(path.parent.resolve() / path.name)
    return os.path.realpath(path)


def made_folder(name: PathLike) -> Path:
    folder = Path(name).resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make the folder {path_text(name)}: {os_cause(error)}") from error
    return folder


def os_cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
