"""PDF files, a page at a time."""

from pathlib import Path

from chunkwright.ingest.options import ReadOptions
from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ingest.pdf.usable import why_unusable
from chunkwright.layout.document import assemble
from chunkwright.layout.page import lay_out_page
from chunkwright.layout.parts import PageLayout
from chunkwright.model.document import Document, UnreadPage


def read_pdf(path: Path, options: ReadOptions) -> Document:
    with PdfFile(path, options.password) as file:
        pages = [_read_page(file, number) for number in range(1, file.page_count + 1)]
        return assemble(pages, file.title(), file.outline())


def _read_page(file: PdfFile, number: int) -> PageLayout | UnreadPage:
    content = file.read(number)
    if content is None:
        return UnreadPage(number, "the page is damaged")
    cause = why_unusable(content)
    return UnreadPage(number, cause) if cause else lay_out_page(content)
