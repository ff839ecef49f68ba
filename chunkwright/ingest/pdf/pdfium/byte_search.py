"""Rare features of a file that PDFium has no call for, found by their names in its bytes."""

import re
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

_BLOCK = 1 << 22
_OVERLAP = 1 << 17  # longer than a packed object stream, so that one block has the whole of it
_LARGEST_STREAM = 1 << 22
_NAMES = re.compile(rb"/(?:ObjStm|OFF(?!\s*\[\s*\])|UserUnit(?!\s+1(?:\.0*)?[\s/>])|Encrypt\b)")
_STREAM = re.compile(rb"stream\r?\n")


class RareFeatures(NamedTuple):
    layers_off: bool  # optional content may be switched off
    user_units: bool  # a page's unit may not be a point


def find_rare_features(file: Path | bytes) -> RareFeatures:
    if isinstance(file, bytes):
        return _features([file])
    status = file.stat()
    return _search(file, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=4)
def _search(path: Path, *version: int) -> RareFeatures:
    """Remembered, since a long file is opened many times."""
    return _features(_blocks(path))


def _features(blocks: Iterable[bytes]) -> RareFeatures:
    names = {name for block in blocks for name in _names(block)}
    unreadable = {b"/Encrypt", b"/ObjStm"} <= names
    return RareFeatures(b"/OFF" in names or unreadable, b"/UserUnit" in names or unreadable)


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while len(block := file.read(_BLOCK)) == _BLOCK:
            yield block
            file.seek(-_OVERLAP, 1)
        yield block


def _names(block: bytes) -> Iterator[bytes]:
    for name in _NAMES.finditer(block):
        yield name[0]
        if name[0] == b"/ObjStm" and (stream := _STREAM.search(block, name.end(), name.end() + 1024)):
            packed = memoryview(block)[stream.end() : stream.end() + _OVERLAP]
            try:
                objects = zlib.decompressobj().decompress(packed, _LARGEST_STREAM)
            except zlib.error:
                continue
            if b"/OFF" in objects or b"/UserUnit" in objects:
                yield from _NAMES.findall(objects)
