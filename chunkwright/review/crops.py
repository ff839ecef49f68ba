"""The part of each page that a chunk came from, with the places of its boxes."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from io import BytesIO
from typing import NamedTuple

from chunkwright.model.blocks import Box
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import NotFoundError, SourceError
from chunkwright.review.pages import WIDTHS, Drawable

MARGIN = 30  # points: enough to see the lines before and after
LEAST_WIDTH, LEAST_HEIGHT = 340, 110
PIXELS_A_POINT = 2.2
WIDEST_CROP = 1400  # pixels
JPEG_QUALITY = 75

# A cause can name the sender's folders, so the file gives only these.
_UNDRAWN = "The page could not be drawn. The file may need a password."
_NO_PAGES = "This format has no pages to show."
_UNKEPT = {
    "web": "This was crawled from the web, and no copy is kept to draw.",
    "unkept": "No copy of the file is kept to draw.",
}
_LOST = {
    "changed": "The file has changed since it was read, so its page is not shown.",
    "missing": "The file has moved or was deleted, so its page is not shown.",
}


class Crop(NamedTuple):
    area: Box
    boxes: list[Box]
    jpeg: str  # in Base64


class Cropper:
    def __init__(self, library: Drawable, password: str | None) -> None:
        self._pages = cache(partial(library.pages, password=password))
        self._picture = lru_cache(8)(partial(library.page_picture, password=password))
        self.warnings: dict[str, None] = {}  # for the sender, in order and each once

    def crops(self, chunk: Chunk) -> tuple[list[Crop], str | None]:
        """With a note that says why any are lacking."""
        crops: list[Crop] = []
        try:
            source, sizes, cause = self._pages(chunk.doc_id)
            if source in _UNKEPT:
                return [], _UNKEPT[source]
            if source != "same":
                note = _LOST[source] if chunk.pages else f"{_NO_PAGES} The file has since moved or changed."
                self.warnings[f"{chunk.file} has moved or changed since it was read."] = None
                return [], note
            if cause:
                raise SourceError(cause)
            if not (sizes and chunk.pages):
                return [], _NO_PAGES
            drawn = [(page, size) for page in chunk.pages for size in sizes[page - 1 : page] if size]
            for page, size in drawn:
                crops.append(self._crop(chunk, page, *size))
        except (SourceError, NotFoundError) as error:
            self.warnings[str(error)] = None
        return crops, _UNDRAWN if len(crops) < len(chunk.pages) else None

    def _crop(self, chunk: Chunk, page: int, across: float, down: float) -> Crop:
        from PIL import Image

        boxes = [box for box in chunk.boxes if box.page == page]
        x0, x1 = _stretch([edge for box in boxes for edge in (box.x0, box.x1)], LEAST_WIDTH, across)
        top, bottom = _stretch([edge for box in boxes for edge in (box.top, box.bottom)], LEAST_HEIGHT, down)
        width = min(max(round(across * PIXELS_A_POINT), WIDTHS[0]), WIDTHS[-1])
        with Image.open(BytesIO(self._picture(chunk.doc_id, page, width=width))) as whole:
            left, upper, right, lower = (round(edge * whole.width / across) for edge in (x0, top, x1, bottom))
            part = whole.crop((left, upper, max(right, left + 1), max(lower, upper + 1)))
        part.thumbnail((WIDEST_CROP, 3 * WIDEST_CROP))
        part.save(jpeg := BytesIO(), "JPEG", quality=JPEG_QUALITY, optimize=True)
        return Crop(Box(page, x0, top, x1, bottom), boxes, b64encode(jpeg.getvalue()).decode())


def _stretch(edges: Sequence[float], least: float, limit: float) -> tuple[float, float]:
    """Along one axis: the edges with a margin, moved to lie on the page."""
    low, high = min(edges, default=0), max(edges, default=limit)
    length = min(limit, max(least, high - low + 2 * MARGIN))
    start = min(max(0, (low + high - length) / 2), limit - length)
    return start, start + length
