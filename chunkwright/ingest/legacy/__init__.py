"""Older Office formats and OpenDocument: LibreOffice makes the modern file, and our own reader reads it."""

from dataclasses import replace
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from chunkwright.ingest.formats import reader_of
from chunkwright.ingest.legacy.libreoffice import checked_format, convert, safe_stem
from chunkwright.ingest.limits import check_limits
from chunkwright.ingest.pictures.archive import ArchivedPictures
from chunkwright.model.document import Document
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

_MODERN = {
    **dict.fromkeys(("doc", "rtf", "odt"), "docx"),
    **dict.fromkeys(("xls", "ods"), "xlsx"),
    **dict.fromkeys(("ppt", "odp"), "pptx"),
}


class _Converted(NamedTuple):
    original_format: str
    content: bytes


def read_legacy(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    file_format, content = _converted(path)
    reader = reader_of(_MODERN[file_format])
    if file_format == "ods":
        from chunkwright.ingest.sheets.filters import buttonless_filters
        from chunkwright.ingest.sheets.xlsx import read_xlsx

        reader = partial(read_xlsx, filters=buttonless_filters(path))
    with TemporaryDirectory(prefix="chunkwright-") as folder:
        modern = Path(folder, f"{safe_stem(path)}.{_MODERN[file_format]}")  # the name helps to find the title
        modern.write_bytes(content)
        check_limits(modern)
        return replace(reader(modern, options, share), file_type=file_format)


class ConvertedPictures(ArchivedPictures):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(BytesIO(_converted(path).content), options)


def _converted(path: Path) -> _Converted:
    facts = path.stat()
    return _latest_conversion(path, (facts.st_ino, facts.st_size, facts.st_ctime_ns))


@lru_cache(maxsize=1)  # a file is opened again for each of its pictures
def _latest_conversion(path: Path, version: tuple[int, ...]) -> _Converted:
    file_format = checked_format(path)
    return _Converted(file_format, convert(path, file_format, _MODERN[file_format]))
