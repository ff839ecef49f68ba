"""Older Office formats and OpenDocument: LibreOffice makes the modern file, and our own reader reads it."""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from chunkwright.ingest.formats import reader_of
from chunkwright.ingest.legacy.libreoffice import (
    checked_format,
    convert,
    holds_files,
    reporting_damage,
    safe_stem,
)
from chunkwright.ingest.legacy.office_xml import without_private_parts
from chunkwright.ingest.legacy.saved_results import with_saved_results
from chunkwright.ingest.limits import check_limits
from chunkwright.ingest.memory_files import memory_file
from chunkwright.model.account import count_characters
from chunkwright.model.blocks import SetAside, UnreadPage
from chunkwright.model.document import Document
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

_MODERN = {
    **dict.fromkeys(("doc", "rtf", "odt"), "docx"),
    **dict.fromkeys(("xls", "xlsb", "ods"), "xlsx"),
    **dict.fromkeys(("ppt", "odp"), "pptx"),
}
_LOST_OBJECTS = "the files embedded in an .xls workbook are not read; save it as .xlsx"


class _Converted(NamedTuple):
    original_format: str
    content: bytes
    set_aside: tuple[SetAside, ...]  # before the conversion


def read_legacy(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    file_format, content, taken = converted(path)
    reader = reader_of(_MODERN[file_format])
    if file_format == "ods":
        from chunkwright.ingest.sheets.filters import buttonless_filters
        from chunkwright.ingest.sheets.xlsx import read_xlsx

        reader = partial(read_xlsx, filters=buttonless_filters(path))
    elif file_format in ("xls", "xlsb") and options.inset:
        from chunkwright.ingest.sheets.insets import binary_window
        from chunkwright.ingest.sheets.xlsx import read_xlsx

        reader = partial(read_xlsx, window=binary_window(path))
    elif file_format in ("ppt", "odp"):
        from chunkwright.ingest.legacy.slide_objects import slide_objects
        from chunkwright.ingest.pptx import read_pptx

        reader = partial(read_pptx, objects=slide_objects(path))
    # The name helps to find the title.
    with memory_file(f"{safe_stem(path)}.{_MODERN[file_format]}", content) as modern:
        check_limits(modern)
        document = reader(modern, options, share)
    read = document.characters_read + count_characters(*(aside.text for aside in taken))
    document = replace(document, set_aside=document.set_aside + taken, characters_read=read)
    lost = (UnreadPage(0, _LOST_OBJECTS),) if file_format == "xls" and holds_files(path) else ()
    return replace(document, file_type=file_format, unread=document.unread + lost)


def converted(path: Path) -> _Converted:
    file_format = checked_format(path)
    content, taken = without_private_parts(path.read_bytes())
    return _Converted(file_format, _modern(content, safe_stem(path), file_format), taken)


@lru_cache(maxsize=1)  # a file is opened again for each of its pictures
def _modern(content: bytes, stem: str, file_format: str) -> bytes:
    with reporting_damage():
        content = with_saved_results(content, file_format)
    return convert(content, stem, file_format, _MODERN[file_format])
