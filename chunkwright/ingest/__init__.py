"""Files in, documents out: one reader a format, chosen by content."""

from collections.abc import Callable, Iterable
from pathlib import Path
from pkgutil import resolve_name

from chunkwright.ingest.detect import detect_format
from chunkwright.ingest.options import ReadOptions
from chunkwright.model.document import Document
from chunkwright.model.errors import ReadError
from chunkwright.model.sharing import Share, alone

__all__ = ["KNOWN_EXTENSIONS", "ReadOptions", "detect_format", "load_reader", "read_document"]

Reader = Callable[[Path, ReadOptions, Share], Document]

# Named, not imported, so that a run loads only the libraries of the formats it meets.
_READERS = {
    "pdf": "chunkwright.ingest.pdf:read_pdf",
    "docx": "chunkwright.ingest.docx:read_docx",
    **dict.fromkeys(("png", "jpeg", "tiff"), "chunkwright.ingest.image:read_image"),
}
# Lower case. A `.doc` may be a `.docx` inside, and one that is not should be named, not passed over.
KNOWN_EXTENSIONS = frozenset({".pdf", ".docx", ".docm", ".doc", ".png", ".jpg", ".jpeg", ".tif", ".tiff"})

_SAVE_AS = {"doc": ".docx", "rtf": ".docx"}


def read_document(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    """Raises ReadError, whose message begins with the cause: corrupt, encrypted, empty, unsupported."""
    file_format = detect_format(path)
    if file_format not in _READERS:
        raise ReadError(_refusal(path, file_format))
    reader: Reader = resolve_name(_READERS[file_format])
    document = reader(path, options, share)
    if options.ocr == "images" and any(block.image for block in document.blocks):
        from chunkwright.ingest.pictures.recognition import read_pictures

        document = read_pictures(document, path, options, share)
    if _has_only_pictures(document):
        advice = ", with no text in them" if options.ocr == "images" else "; --ocr images reads them"
        raise ReadError(f"empty: the document has only pictures{advice}")
    return document


def load_reader(suffixes: Iterable[str]) -> None:
    """Ahead of need, so that a process asked to help with a PDF's pages keeps nobody waiting."""
    if ".pdf" in suffixes:
        resolve_name(_READERS["pdf"])


def _has_only_pictures(document: Document) -> bool:
    """Where there are pages, each has been judged for itself."""
    if document.page_count or document.unread or not document.blocks:
        return False
    return all(block.image and not block.text for block in document.blocks)


def _refusal(path: Path, file_format: str) -> str:
    if file_format != "unknown":
        advice = f"save it as {_SAVE_AS.get(file_format, 'PDF or .docx')}"
        return f"unsupported: the content is {file_format}; {advice}"
    if path.suffix.lower() in KNOWN_EXTENSIONS:
        return f"corrupt: the content is not that of a {path.suffix.lower()} file"
    return "unsupported: only PDF, .docx, PNG, JPEG and TIFF files are read"
