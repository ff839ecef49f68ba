"""The pictures on a PDF's pages, as displayed: masked, turned, and whole where stored in strips."""

from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager, nullcontext
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from chunkwright.ingest.pdf.file import PdfFile
from chunkwright.ingest.pdf.graphics.geometry import Matrix, display_matrix
from chunkwright.ingest.pdf.pdfium.covering_annotations import only_covers, show_covers
from chunkwright.ingest.pdf.pdfium.reader import open_document
from chunkwright.ingest.pictures import PictureFile
from chunkwright.layout.geometry import Rect, height, holds_centre, width
from chunkwright.model.blocks import Block, Box
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions

USUAL_SCALE = 200 / 72  # pixels to a point
COARSEST = 0.5  # a coarser one is a few pixels of colour, stretched behind a mask that holds the detail
MOST_PIXELS = 25_000_000


class PlacedImage(NamedTuple):
    image: Any
    box: Rect


class EmbeddedPictures:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self._password = path, options.password
        self._file = PdfFile(path, options.password)
        self._document: Any = None

    def identity(self, block: Block) -> Hashable:
        box = block.boxes[0]
        with self._page(box.page) as page:
            digests = tuple(sha256(each.image.get_data()).digest() for each in self._within(page, box))
            with only_covers(page) as covers:
                if covers:  # a copy elsewhere may show what is covered here
                    return block.image
        return (digests, round(width(box) / max(height(box), 1), 1)) if digests else block.image

    def file(self, block: Block) -> PictureFile:
        box, content = block.boxes[0], BytesIO()
        with self._page(box.page) as page:
            stored = self._within(page, box)
            scale = max(map(_own_scale, stored), default=0)
            scale = scale if scale >= COARSEST else USUAL_SCALE
            scale = min(scale, (MOST_PIXELS / max(width(box) * height(box), 1)) ** 0.5)
            if stored:  # text that lies over a picture is already read
                for drawn in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
                    raw.FPDFPageObj_SetIsActive(drawn, False)
            unit = self._file.user_unit(box.page)
            right, bottom = page.get_width() * unit - box.x1, page.get_height() * unit - box.bottom
            crop = [max(0, edge) / unit for edge in (box.x0, bottom, right, box.top)]
            show_covers(page)
            with only_covers(page) if stored else nullcontext():
                page.render(scale * unit, crop=crop).to_pil().save(content, "PNG")
        return PictureFile(content.getvalue(), ".png")

    def close(self) -> None:
        self._file.close()
        if self._document is not None:
            self._document.close()

    @contextmanager
    def _page(self, number: int) -> Iterator[Any]:
        try:
            if self._document is None:
                self._document = open_document(self._path, self._password)
            with closing(self._document[number - 1]) as page:
                yield page
        except (pdfium.PdfiumError, ValueError) as error:
            raise ReadError("it cannot be drawn") from error

    def _within(self, page: Any, box: Box) -> list[PlacedImage]:
        bounds: tuple[float, float, float, float] = page.get_bbox()
        display = display_matrix(*bounds, page.get_rotation(), self._file.user_unit(box.page))
        images = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
        placed = (PlacedImage(image, _to_page(image).then(display).bounds(0, 0, 1, 1)) for image in images)
        return [each for each in placed if holds_centre(box, each.box)]


def _to_page(drawn: Any) -> Matrix:
    own = Matrix(*drawn.get_matrix().get())
    return own.then(_to_page(drawn.container)) if drawn.container else own


def _own_scale(stored: PlacedImage) -> float:
    across, down = stored.image.get_px_size()
    return float((across * down / max(width(stored.box) * height(stored.box), 1)) ** 0.5)
