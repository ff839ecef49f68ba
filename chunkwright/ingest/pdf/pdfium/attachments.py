"""The files in a PDF: a portfolio's, those attached to the document, and those pinned to its pages."""

import ctypes
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import pypdfium2.raw as raw
from pypdfium2 import PdfiumError

from chunkwright.ingest.pdf.annotations import NOT_SHOWN
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.covering_annotations import annotations_of
from chunkwright.ingest.pdf.pdfium.reader import open_document
from chunkwright.model.document import InnerFile
from chunkwright.model.errors import ReadError

_CLUTTER = (".joboptions", ".c2pa")  # Distiller's settings, and a maker's signature


def attachments(path: Path, password: str | None, pages: Iterable[int]) -> tuple[InnerFile, ...]:
    """They keep the PDF open until they have been unpacked. One that is in both places comes once."""
    try:
        document = open_document(path, password)
        numbers = range(raw.FPDFDoc_GetAttachmentCount(document))
        handles = [raw.FPDFDoc_GetAttachment(document, number) for number in numbers]
        listed = {_name(handle): handle for handle in handles}
        for handle in _pinned(document, pages):
            if not (namesake := listed.get(_name(handle))) or _content(namesake) != _content(handle):
                handles.append(handle)
    except PdfiumError:
        return (InnerFile("attachments", cause="corrupt: the PDF is too damaged to give them"),)
    files = (InnerFile(_name(handle), partial(_pieces, document, handle)) for handle in handles)
    return tuple(file for file in files if not file.name.lower().endswith(_CLUTTER))


def _pinned(document: Any, pages: Iterable[int]) -> Iterator[Any]:
    for number in pages:
        with closing(document[number - 1]) as page:
            for _, kind, annotation in annotations_of(page):
                if (
                    kind == raw.FPDF_ANNOT_FILEATTACHMENT
                    and not raw.FPDFAnnot_GetFlags(annotation) & NOT_SHOWN
                ):
                    yield from filter(None, [raw.FPDFAnnot_GetFileAttachment(annotation)])


def _name(handle: Any) -> str:
    """Without the folders that it came from."""
    return PureWindowsPath(native.wide_text(raw.FPDFAttachment_GetName, handle)).name


def _pieces(document: Any, handle: Any) -> Iterator[bytes]:
    """The handle belongs to the document."""
    if (content := _content(handle)) is None:
        raise ReadError("corrupt: the attachment is missing or damaged")
    yield content


def _content(handle: Any) -> bytes | None:
    size = ctypes.c_ulong()
    if not raw.FPDFAttachment_GetFile(handle, None, 0, size):
        return None
    buffer = ctypes.create_string_buffer(size.value)
    raw.FPDFAttachment_GetFile(handle, buffer, size.value, size)
    return buffer.raw
