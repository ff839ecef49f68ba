"""The first reader: PDFium."""

from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from chunkwright.ingest.pdf.matrix import display_matrix
from chunkwright.ingest.pdf.pdfium_outline import read_outline
from chunkwright.ingest.pdf.pdfium_paths import read_drawing
from chunkwright.ingest.pdf.pdfium_text import read_words
from chunkwright.ingest.pdf.visibility import page_content
from chunkwright.layout.content import OutlineEntry, PageContent
from chunkwright.layout.geometry import Rect
from chunkwright.model.errors import ReadError


class PdfiumReader:
    def __init__(self, path: Path, password: str | None) -> None:
        try:
            self._document = open_document(path, password)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                advice = "the password is wrong" if password else "give its password with --password"
                raise ReadError(f"encrypted: {advice}") from None
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise ReadError("encrypted with a certificate or a rights-management scheme") from None
            raise
        self.page_count = len(self._document)

    def title(self) -> str:
        return str(self._document.get_metadata_value("Title"))

    def outline(self) -> list[OutlineEntry]:
        return read_outline(self._document.raw, self.page_count)

    def read(self, number: int) -> PageContent:
        with closing(self._document[number - 1]) as page, closing(page.get_textpage()) as text_page:
            bounds: tuple[float, float, float, float] = page.get_bbox()
            display = display_matrix(*bounds, page.get_rotation())
            visible = Rect(0, 0, *display.bounds(*bounds)[2:])
            words = read_words(text_page.raw, display)
            return page_content(number, visible, words, read_drawing(page.raw, display, visible))

    def close(self) -> None:
        self._document.close()


def open_document(path: Path, password: str | None) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(path, password)
    except pdfium.PdfiumError:
        if not password:
            raise
        # One password is given for a whole folder, in which other files may need none.
        return pdfium.PdfDocument(path)
