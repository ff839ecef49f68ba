"""Pages as a viewer displays them."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium
from PIL.Image import Image

from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ingest.pdf.pdfium.covering_annotations import show_covers
from chunkwright.ingest.pdf.pdfium.reader import open_document


class PagePicture(NamedTuple):
    number: int
    image: Image
    scale: float  # pixels to a point


def page_pictures(path: Path, password: str | None, longest_side: int) -> Iterator[PagePicture]:
    """A page that PDFium cannot draw is left out."""
    with (
        suppress(pdfium.PdfiumError),
        closing(open_document(path, password)) as document,
        PdfFile(path, password) as file,
    ):
        for index in range(len(document)):
            with suppress(pdfium.PdfiumError), closing(document[index]) as page:
                show_covers(page)
                scale = longest_side / max(page.get_size())
                image = page.render(scale).to_pil().convert("RGB")
                yield PagePicture(index + 1, image, scale / file.user_unit(index + 1))


def pdf_page_sizes(path: Path, password: str | None) -> list[tuple[float, float] | None]:
    """In points, without loading a page."""
    with PdfFile(path, password) as file, closing(open_document(path, password)) as document:

        def size(index: int) -> tuple[float, float] | None:
            with suppress(pdfium.PdfiumError):
                (width, height), unit = document.get_page_size(index), file.user_unit(index + 1)
                return width * unit, height * unit
            return None

        return list(map(size, range(len(document))))


def save_upright_page(path: Path, password: str | None, number: int, turns: int, target: Path) -> bool:
    """As a PDF of its own, cut to what is displayed and turned clockwise. False where PDFium cannot."""
    try:
        with closing(open_document(path, password)) as document, closing(pdfium.PdfDocument.new()) as single:
            single.import_pages(document, [number - 1])
            page = single[0]
            page.set_mediabox(*page.get_bbox())
            page.set_rotation((page.get_rotation() + 90 * turns) % 360)
            single.save(target)
    except pdfium.PdfiumError:
        return False
    return True
