"""Pictures of the glyphs that may be stretched signs, where the file gives them no character."""

import numpy as np

from chunkwright.ingest.pdf.formulas.outlines import sign_drawn
from chunkwright.ingest.pdf.formulas.signs import TALL
from chunkwright.ingest.pdf.graphics.geometry import Flags
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.fonts import describe
from chunkwright.ingest.pdf.pdfium.glyph_shapes import ink_size
from chunkwright.ingest.pdf.text.styles import EXTENSION_FONT, plain_name

LEAST_IN_MATH = 0.85  # ems; the letters of a mathematical font are shorter
PIXELS = 96  # to an em
MOST_PIXELS = 4_000_000
MOST_SHAPES = 400  # on a page
LONGEST_STRING = 40  # glyphs that are drawn at once


class StretchedSigns:
    def __init__(self, document: int, text_page: int, count: int) -> None:
        self._document, self._text_page, self._count = document, text_page, count
        self._fonts: dict[int, float] = {}
        self._signs: dict[tuple[int, int, tuple[float, float]], str] = {}

    def at(self, place: int, font: int, code: int) -> str:
        """The sign, or nothing."""
        if font not in self._fonts:
            self._fonts[font] = _least_height(font)
        size = ink_size(self._text_page, place)
        if size is None or size[1] <= self._fonts[font]:
            return ""
        # Where all have one code, even their sizes do not tell a bracket from its fellow.
        key = font, place if code in (0, 0xFFFD) else -code, size
        if key not in self._signs and len(self._signs) < MOST_SHAPES:
            self._signs[key] = sign_drawn(self._picture(place, size[1]))
        return self._signs.get(key, "")

    def _picture(self, place: int, ems: float) -> Flags:
        """Cut from that of its whole string, since no code may be known to draw it alone by."""
        near = range(max(0, place - LONGEST_STRING), min(self._count, place + LONGEST_STRING))
        objects = native.char_objects(self._text_page, near)
        item = objects[near.index(place)]
        places = [at for at, other in zip(near, objects, strict=True) if other == item]
        boxes = native.char_ink(self._text_page, places)
        *_, bottom, top = own = boxes[places.index(place)]
        boxes = boxes[boxes[:, 3] - boxes[:, 2] > (top - bottom) / PIXELS]  # without spaces
        first, last = boxes[:, 0].min(), boxes[:, 1].max()
        # Inside a form, the string's own points are not the page's.
        x0, y0, x1, y1 = native.object_boxes([item])[0]
        scale = PIXELS * ems / (top - bottom) * (last - first) / (x1 - x0) if x1 > x0 else 0.0
        if len(places) > LONGEST_STRING or not 0 < (x1 - x0) * (y1 - y0) * scale**2 < MOST_PIXELS:
            return np.zeros((0, 0), bool)
        ink = _trimmed(native.text_ink(self._document, item, scale) > 127)
        floor, roof = boxes[:, 2].min(), boxes[:, 3].max()
        columns = np.round(ink.shape[1] * (boxes[:, :2] - first) / (last - first)).astype(int)
        rows = np.round(ink.shape[0] * (roof - boxes[:, :1:-1]) / (roof - floor)).astype(int)
        is_own = (boxes == own).all(axis=1)
        for across, down in zip(columns[~is_own], rows[~is_own], strict=True):  # an italic letter leans in
            ink[slice(*down), across[0] : across[1] + 1] = False
        return _trimmed(ink[:, slice(*columns[is_own][0])])


def _least_height(font: int) -> float:
    """In ems. Another font may be standing in, with letters at those codes."""
    name = plain_name(describe(font).name)
    if not native.font_is_embedded(font):
        return TALL
    return 0.0 if EXTENSION_FONT.search(name) else LEAST_IN_MATH if "math" in name.lower() else TALL


def _trimmed(ink: Flags) -> Flags:
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if len(rows) else ink[:0, :0]
