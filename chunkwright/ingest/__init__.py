"""Files in, documents out: one reader a format, chosen by content."""

from dataclasses import replace
from pathlib import Path

from chunkwright.ingest import limits
from chunkwright.ingest.decryption import decrypted
from chunkwright.ingest.formats import (
    BY_EXTENSION,
    FORMATS,
    PAGED_FORMATS,
    Reader,
    detect_format,
    installed_plugins,
    is_known_extension,
    is_text_format,
    read_with_plugin,
    reader_of,
    reading_effort,
)
from chunkwright.model.document import Document
from chunkwright.model.errors import EmptyError, ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.page_ranges import ALL_PAGES, includes_first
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
    "size_limit",
    "unknown_format",
]


def read_document(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    """Raises ReadError, whose message begins with the cause: corrupt, encrypted, empty, too large…"""
    with decrypted(path, options.password) as plain:
        try:
            reader = _choose_reader(plain, options.pages)
        except OSError as error:
            raise ReadError(f"unreadable: {error.strerror or error}") from error
        try:
            document = reader(plain, options, share)
        except RecursionError as error:
            raise ReadError(limits.TOO_DEEP) from error
    if not includes_first(options.pages):  # what opens a later page is no title
        document = replace(document, title="")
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
        reader_of("pdf")


def size_limit(suffix: str) -> int:
    """In bytes, for a file of which only the name is known yet."""
    named = BY_EXTENSION.get(suffix.lower())
    return limits.MAX_TEXT_BYTES if named and FORMATS[named].is_text else limits.MAX_FILE_BYTES


def _choose_reader(path: Path, pages: str) -> Reader:
    limits.check_limits(path)
    suffix = path.suffix.lower()
    if suffix not in BY_EXTENSION and suffix in installed_plugins():
        _check_paged(suffix, pages)
        return read_with_plugin
    file_format = detect_format(path)
    # Programs, and the files of many of them, are ZIP archives too.
    if file_format not in FORMATS or (file_format == "zip" and suffix not in (".zip", "")):
        raise ReadError(_refusal(suffix, file_format))
    _check_paged(file_format, pages)
    if FORMATS[file_format].is_text:
        limits.check_size(path, limits.MAX_TEXT_BYTES)
    return reader_of(file_format)


def _check_paged(file_format: str, pages: str) -> None:
    if pages != ALL_PAGES and file_format not in PAGED_FORMATS:
        raise ReadError(f"no pages: --pages is for PDF, slides and images, and a {file_format} file has none")


def _has_only_pictures(document: Document) -> bool:
    """Where there are pages, each has been judged for itself."""
    if document.page_count or document.unread or document.inner or not document.blocks:
        return False
    return all(block.image and not block.text for block in document.blocks)


def _refusal(suffix: str, file_format: str) -> str:
    if file_format == "web page":
        return f"corrupt: the content is a web page, not a {suffix} file; a download may have failed"
    if file_format != "unknown":
        return f"unsupported: the content is {file_format}; save it as PDF or .docx"
    if suffix in BY_EXTENSION:
        return f"corrupt: the content is not that of a {suffix} file"
    return unknown_format()


def unknown_format() -> str:
    return f"unsupported: only these are read: {' '.join(sorted({*BY_EXTENSION, *installed_plugins()}))}"
