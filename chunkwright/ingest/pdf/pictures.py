"""Pages as a viewer displays them."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium
from PIL.Image import Image


class PagePicture(NamedTuple):
    number: int
    image: Image
    scale: float  # pixels to a point


def page_pictures(path: Path, password: str | None, longest_side: int) -> Iterator[PagePicture]:
    """A page that PDFium cannot draw is left out."""
    for attempt in dict.fromkeys((password, None)):
        try:
            document = pdfium.PdfDocument(path, attempt)
        except pdfium.PdfiumError:
            continue
        with closing(document):
            for index in range(len(document)):
                try:
                    page = document[index]
                except pdfium.PdfiumError:
                    continue
                with closing(page):
                    scale = longest_side / max(page.get_size())
                    yield PagePicture(index + 1, page.render(scale).to_pil().convert("RGB"), scale)
        return
