"""What a font draws for a character, as a vector that is alike from one typeface to the next."""

import ctypes
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

from chunkwright.ingest.pdf.pdfium import native

Picture = NDArray[np.uint8]
Extent = tuple[float, float, float, float]  # left, bottom, right and top, in ems
Shapes = NDArray[np.float32]  # a row for each glyph; the product of two is 1 where they are the same

SIDE = 24  # pixels, to which a glyph is stretched
MOST_STRETCH = 1.6  # so that a stem stays a stem
HANGING = 0.6  # of a glyph's depth under the baseline, which no upright letter fails to rise above it
ZONES = 6  # across and down, in each of which the directions of the outline are summed
_FRAME = SIDE + 4
_TURNS = np.arange(8) * np.pi / 4
_DIRECTIONS = np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=1).astype(np.float32)
_PLACES = (np.arange(_FRAME - 2) - 0.5) * ZONES / SIDE - 0.5
_ZONES = np.exp(-1.5 * (_PLACES - np.arange(ZONES)[:, None]) ** 2).astype(np.float32)
_Matrix = ctypes.c_float * 6
_UNSCALED, _EDGES = _Matrix(1, 0, 0, 1, 0, 0), native.Slots(ctypes.c_float, 4)
_INK, _MATRIX = native.Slots(ctypes.c_double, 4), native.Slots(ctypes.c_float, 6)

Script = Literal["latin", "symbol"]

_LATIN_FONTS = ("Helvetica", "Helvetica-BoldOblique", "Times-Roman", "Times-Bold", "Times-Italic", "Courier")
_FONTS = {
    "latin": [f"/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding" for name in _LATIN_FONTS],
    "symbol": ["/Subtype/Type1/BaseFont/Symbol"],
}


class Pen:
    """Draws a font's glyphs, and keeps the font loaded until it is closed."""

    def __init__(self, document: int, font: int) -> None:
        self.font, self._document, self._text = font, document, native.new_text(document, font, 1.0)
        self._extents: dict[str | int, Extent] = {}

    def extent(self, glyph: str | int) -> Extent:
        """A glyph is known by the character that it yields, or by its code."""
        if glyph not in self._extents:
            self._extents[glyph] = self._set(glyph)
        return self._extents[glyph]

    def _set(self, glyph: str | int) -> Extent:
        if isinstance(glyph, int):
            native.set_codes(self._text, ctypes.c_uint32(glyph), 1)
        else:
            native.set_text(self._text, f"{glyph}\0".encode("utf-16-le"))
        native.object_bounds(self._text, *_EDGES.at)
        left, bottom, right, top = _EDGES.values
        return (left, -top, right, -bottom) if _is_upside_down() else (left, bottom, right, top)

    def draw(self, glyph: str | int) -> Picture:
        picture = np.zeros((_FRAME, _FRAME), np.uint8)
        left, bottom, right, top = self._set(glyph)
        width, height = right - left, top - bottom
        if not (width > 0 and height > 0):
            return picture
        across, up = SIDE / max(width, height / MOST_STRETCH), SIDE / max(height, width / MOST_STRETCH)
        native.set_matrix(self._text, _Matrix(across, 0, 0, -up if _is_upside_down() else up, 0, 0))
        ink = native.text_ink(self._document, self._text, 1.0)
        native.set_matrix(self._text, _UNSCALED)
        rows, columns = ink.shape
        x, y = (_FRAME - columns) // 2, (_FRAME - rows) // 2
        if min(x, y) >= 0:
            picture[y : y + rows, x : x + columns] = ink
        return picture

    def close(self) -> None:
        native.destroy_object(self._text)


def _is_upside_down() -> bool:
    """The glyph last measured. Browsers store Type 3 fonts so, and flip them on the page."""
    return bool(_EDGES.values[3] < -HANGING * _EDGES.values[1])


def ink_size(text_page: int, place: int) -> tuple[float, float] | None:
    """The width and height of a glyph on the page, in ems. None unless it is upright."""
    native.char_bounds(text_page, place, *_INK.at)
    native.char_matrix(text_page, place, _MATRIX.at[0])
    (left, right, bottom, top), (a, b, c, d, _, _) = _INK.values, _MATRIX.values
    size = native.char_size(text_page, place)
    if b or c or not a * d * size:
        return None
    return round(abs((right - left) / a / size), 3), round(abs((top - bottom) / d / size), 3)


def shapes_of(pictures: Sequence[Picture]) -> Shapes:
    """Zeros for a glyph with no ink."""
    ink = np.array(pictures, np.float32)
    slopes = np.stack([ink[:, 1:-1, 2:] - ink[:, 1:-1, :-2], ink[:, 2:, 1:-1] - ink[:, :-2, 1:-1]])
    slopes = slopes.reshape(2, -1)
    edges = _DIRECTIONS @ slopes
    edges -= 0.7 * np.sqrt(slopes[0] ** 2 + slopes[1] ** 2)  # leaves the two nearest directions
    rows = np.maximum(edges, 0, out=edges).reshape(-1, _FRAME - 2) @ _ZONES.T
    zones = np.sqrt(_ZONES @ rows.reshape(len(_TURNS), len(ink), -1, ZONES))
    shapes = zones.swapaxes(0, 1).reshape(len(ink), -1)
    shapes -= shapes.mean(axis=1, keepdims=True)
    return np.asarray(shapes / np.maximum(1, np.sqrt((shapes * shapes).sum(axis=1, keepdims=True))))


def usual_pens(script: Script) -> list[Pen]:
    return _pens_and_page(script)[0]


@cache
def _pens_and_page(script: Script) -> tuple[list[Pen], Any]:
    """The page holds their fonts, and must stay open."""
    fonts = _FONTS[script]
    named = "".join(f"/F{number}<</Type/Font{font}>>" for number, font in enumerate(fonts))
    shown = "".join(f"BT/F{number} 1 Tf(00)Tj ET " for number in range(len(fonts)))
    document = pdfium.PdfDocument(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Kids[3 0 R]/Count 1>>endobj\n"
        f"3 0 obj<</Type/Page/Contents 4 0 R/Resources<</Font<<{named}>>>>>>endobj\n"
        f"4 0 obj<</Length {len(shown)}>>stream\n{shown}\nendstream endobj\ntrailer<</Root 1 0 R>>".encode()
    )
    page, handle = document[0], native.address(document.raw)
    return [Pen(handle, native.text_font(item)) for item in native.page_objects(page.raw)], page
