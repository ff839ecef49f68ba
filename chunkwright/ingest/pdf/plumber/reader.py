"""A damaged PDF: pdfplumber's parser finds each page's objects, and PDFium reads the page rebuilt."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pdfplumber
from pdfminer.pdftypes import resolve1

from chunkwright.ingest.pdf.page_content import PdfPage
from chunkwright.ingest.pdf.pdfium.ocr_picture import OcrPicture
from chunkwright.ingest.pdf.pdfium.reader import PdfiumReader
from chunkwright.ingest.pdf.plumber import raise_if_out_of_memory
from chunkwright.ingest.pdf.plumber.rebuilding import rebuilt
from chunkwright.layout.content import OutlineEntry, Word

# What it would log about a damaged file is reported as that file's cause instead.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


class PlumberReader:
    def __init__(self, path: Path, password: str | None) -> None:
        try:
            self._open(path, password)
        except Exception as error:
            raise_if_out_of_memory(error)
            if not password:
                raise
            self._open(path, None)

    def _open(self, path: Path, password: str | None) -> None:
        self._document = pdfplumber.open(path, password=password)
        try:
            self.page_count = len(self._document.pages)
        except Exception:
            self._document.stream.close()
            raise

    def title(self) -> str:
        return str(self._document.metadata.get("Title", ""))

    def author(self) -> str:
        return str(self._document.metadata.get("Author", ""))

    def outline(self) -> list[OutlineEntry]:
        return []

    def has_attachments(self) -> bool:
        names = resolve1(self._document.doc.catalog.get("Names"))
        return isinstance(names, dict) and "EmbeddedFiles" in names

    def user_unit(self, number: int) -> float:
        unit = resolve1(self._document.pages[number - 1].page_obj.attrs.get("UserUnit"))
        return float(unit) if isinstance(unit, int | float) and unit > 0 else 1.0

    def read(self, number: int) -> PdfPage:
        with self._alone(number) as reader:
            return replace(reader.read(1), number=number)

    def draw(self, number: int, scale: float, words: Sequence[Word], watermark: Sequence[Word]) -> OcrPicture:
        with self._alone(number) as reader:
            return reader.draw(1, scale, words, watermark)

    def _alone(self, number: int) -> closing[PdfiumReader]:
        file = rebuilt(self._document.pages[number - 1].page_obj)
        return closing(PdfiumReader(file, None, lambda _: self.user_unit(number)))

    def close(self) -> None:
        self._document.close()
