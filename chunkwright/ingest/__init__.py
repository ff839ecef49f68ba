"""Files in, documents out: one reader a format, chosen by content."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from chunkwright.ingest import limits
from chunkwright.ingest.detect import content_format
from chunkwright.ingest.plugins import installed_plugins, read_with_plugin
from chunkwright.model.document import Document
from chunkwright.model.errors import EmptyError, ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.sharing import Share, alone

__all__ = [
    "FORMATS",
    "ReadOptions",
    "detect_format",
    "is_known_extension",
    "is_text_format",
    "load_reader",
    "read_document",
    "reading_effort",
]

Reader = Callable[[Path, ReadOptions, Share], Document]


class Effort(NamedTuple):
    """Guesses in seconds, good enough to put files in order."""

    each: float
    a_megabyte: float


_LIGHT = Effort(0.002, 1)
_PACKED = Effort(0.02, 2)
_PDF = Effort(0.1, 4)  # a scan is known only by its size
_LIBREOFFICE = Effort(2, 2)
_OCR = Effort(3, 4)


class Format(NamedTuple):
    """Code is named within this package, not imported, so a run loads only the libraries that it needs."""

    reader: str
    extensions: str  # in lower case, with spaces between
    effort: Effort
    pictures: str | None = None  # the class that finds the pictures behind its placeholders
    is_text: bool = False  # so it has no signature, and its extension decides


_ARCHIVED = "pictures.archive:ArchivedPictures"
_FRAMES = "image:FramePictures"

# By the name that `content_format` gives, and that the reader puts in `Document.file_type`.
FORMATS = {
    "pdf": Format("pdf:read_pdf", ".pdf", _PDF, "pdf.embedded_pictures:EmbeddedPictures"),
    "docx": Format("docx:read_docx", ".docx .docm", _PACKED, _ARCHIVED),
    **{
        name: Format("legacy:read_legacy", f".{name}", _LIBREOFFICE, "legacy:ConvertedPictures")
        for name in ("doc", "rtf", "odt", "xls", "ods", "ppt", "odp")
    },
    "xlsx": Format("sheets.xlsx:read_xlsx", ".xlsx .xlsm", _PACKED, _ARCHIVED),
    "pptx": Format("pptx:read_pptx", ".pptx .pptm .ppsx", _PACKED, _ARCHIVED),
    "csv": Format("sheets.delimited:read_csv", ".csv .tsv", _LIGHT, is_text=True),
    "html": Format("html:read_html", ".html .htm .xhtml .shtml", _LIGHT, is_text=True),
    "markdown": Format("markdown:read_markdown", ".md .markdown", _LIGHT, is_text=True),
    "text": Format("text:read_text", ".txt .text", _LIGHT, is_text=True),
    "png": Format("image:read_image", ".png", _OCR, _FRAMES),
    "jpeg": Format("image:read_image", ".jpg .jpeg", _OCR, _FRAMES),
    "tiff": Format("image:read_image", ".tif .tiff", _OCR, _FRAMES),
}
_BY_EXTENSION = {suffix: name for name, known in FORMATS.items() for suffix in known.extensions.split()}


def is_known_extension(suffix: str) -> bool:
    return suffix.lower() in _BY_EXTENSION or suffix.lower() in installed_plugins()


def is_text_format(file_type: str) -> bool:
    """Whether an encoding may bear on it, as it may on a plug-in's format."""
    return file_type not in FORMATS or FORMATS[file_type].is_text


def reading_effort(suffix: str) -> Effort:
    named = _BY_EXTENSION.get(suffix.lower())
    return FORMATS[named].effort if named else _PACKED


def detect_format(path: Path) -> str:
    """A short name such as "pdf" or "docx", also for some formats that have no reader, or "unknown"."""
    named = _BY_EXTENSION.get(path.suffix.lower())
    return content_format(path, named if named and FORMATS[named].is_text else None)


def read_document(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    """Raises ReadError, whose message begins with the cause: corrupt, encrypted, empty, too large…"""
    try:
        reader = _choose_reader(path)
    except OSError as error:
        raise ReadError(f"unreadable: {error.strerror or error}") from error
    try:
        document = reader(path, options, share)
    except RecursionError as error:
        raise ReadError(limits.TOO_DEEP) from error
    if options.ocr == "images" and any(block.image for block in document.blocks):
        from chunkwright.ingest.pictures.recognition import read_pictures

        document = read_pictures(document, path, options, share)
    if _has_only_pictures(document):
        advice = ", with no text in them" if options.ocr == "images" else "; --ocr images reads them"
        raise EmptyError(f"empty: the document has only pictures{advice}")
    return document


def load_reader(suffix: str) -> None:
    """Ahead of need, so that a process asked to help with a PDF's pages keeps nobody waiting."""
    if suffix == ".pdf":
        _reader("pdf")


def _choose_reader(path: Path) -> Reader:
    limits.check_limits(path)
    suffix = path.suffix.lower()
    if suffix not in _BY_EXTENSION and suffix in installed_plugins():
        return read_with_plugin
    file_format = detect_format(path)
    if file_format not in FORMATS:
        raise ReadError(_refusal(suffix, file_format))
    if FORMATS[file_format].is_text:
        limits.check_size(path, limits.MAX_TEXT_BYTES)
    return _reader(file_format)


def _reader(file_format: str) -> Reader:
    reader: Reader = resolve_name(f"{__name__}.{FORMATS[file_format].reader}")
    return reader


def _has_only_pictures(document: Document) -> bool:
    """Where there are pages, each has been judged for itself."""
    if document.page_count or document.unread or not document.blocks:
        return False
    return all(block.image and not block.text for block in document.blocks)


def _refusal(suffix: str, file_format: str) -> str:
    if file_format == "web page":
        return f"corrupt: the content is a web page, not a {suffix} file; a download may have failed"
    if file_format != "unknown":
        return f"unsupported: the content is {file_format}; save it as PDF or .docx"
    if suffix in _BY_EXTENSION:
        return f"corrupt: the content is not that of a {suffix} file"
    return f"unsupported: only these are read: {' '.join(sorted({*_BY_EXTENSION, *installed_plugins()}))}"
