"""Checks before LibreOffice, which gives no reason for a failure and reads a damaged file as plain text."""

import struct
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import olefile

from chunkwright.ingest.detect import content_format
from chunkwright.model.errors import ReadError

_ENCRYPTED = "encrypted: open it in Office and save a copy without the password"
_DAMAGED = "corrupt: the file is cut short or damaged"
_MAIN_STREAMS = {"WordDocument": "doc", "Workbook": "xls", "Book": "xls", "PowerPoint Document": "ppt"}
_WORD_SIGNATURES = (b"\xec\xa5", b"\xdc\xa5")  # Word 97 and later; Word 6 and 95
_WORD_FLAGS, _WORD_IS_ENCRYPTED = 11, 0x01


def checked_format(path: Path) -> str:
    file_format = content_format(path, None)
    try:
        if file_format in _MAIN_STREAMS.values():
            return _compound_format(path)
        if file_format != "rtf":
            with ZipFile(path) as archive:
                if b"encryption-data" in archive.read("META-INF/manifest.xml"):
                    raise ReadError(_ENCRYPTED)
    except (OSError, ValueError, LookupError, RuntimeError, BadZipFile, struct.error, zlib.error) as error:
        raise ReadError(_DAMAGED) from error
    return file_format


def _compound_format(path: Path) -> str:
    """By the streams at its top: a workbook may have a Word document embedded in it."""
    with path.open("rb") as file, olefile.OleFileIO(file) as container:
        stream = next((name for name in _MAIN_STREAMS if container.exists(name)), None)
        if stream is None:
            raise ReadError("unsupported: it is no Word, Excel or PowerPoint file, though it holds one")
        content = container.openstream(stream).read()
        if len(content) < container.get_size(stream):
            raise ReadError(_DAMAGED)
        if stream == "WordDocument" and not content.startswith(_WORD_SIGNATURES):
            raise ReadError(_DAMAGED)
        if stream == "WordDocument" and content[_WORD_FLAGS] & _WORD_IS_ENCRYPTED:
            raise ReadError(_ENCRYPTED)
        return _MAIN_STREAMS[stream]
