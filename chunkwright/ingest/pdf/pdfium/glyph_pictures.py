"""Small pictures of a font's glyphs, many to a call."""

import ctypes
import math
import struct
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from chunkwright.ingest.pdf.graphics.geometry import Floats, Matrix
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.glyph_shapes import Extent
from chunkwright.ocr.triage.likeness import EM, NOWHERE, Pictures, Place

# In pixels.
WIDTH, HEIGHT = 24, 28
LONE_SIDE = 16  # of a glyph that is too large for its picture, or whose em is unknown
LONGEST_RUN = 4000
WIDEST, LOWEST, HIGHEST = 1.05, -0.3, 0.95  # ems, that a picture has room for
SEARCHED_CODES = 256
_EDGES, _MATRIX = native.Slots(ctypes.c_float, 4), native.Slots(ctypes.c_float, 6)
_UNPACK: Callable[[Any], Extent] = struct.Struct("4f").unpack

Drawn = tuple[Pictures, list[Place]]


class Compositor:
    """Keeps its font loaded until it is closed. A glyph is known by its character or by its code."""

    def __init__(self, document: int, font: int) -> None:
        self._document, self._text = document, native.new_text(document, font, 1.0)
        self._extents: dict[str | int, Extent] = {}
        length = ctypes.c_size_t()
        native.font_program(font, None, 0, ctypes.addressof(length))
        self._has_em = bool(length.value)  # a Type 3 font has no program, and a scale of its own

    def extent(self, glyph: str | int) -> Extent:
        if (extent := self._extents.get(glyph)) is None:
            self._set(glyph)
            extent = self._extents[glyph] = _bounds(self._text)
        return extent

    @cached_property
    def extents_by_code(self) -> Floats:
        return np.array(list(map(self.extent, range(SEARCHED_CODES))))

    def is_simple(self) -> bool:
        """Its codes are single bytes, so that it passes over any higher bits."""
        lacking = self.extent(0)
        held = next((code for code in b"e1A02t" if self.extent(code) != lacking), 0)
        return bool(held) and self.extent(held) == self.extent(held + 0x100)

    def fits(self, extent: Extent) -> bool:
        """Not one that is set downward, and so hangs from its origin."""
        left, bottom, right, top = extent
        return self._has_em and 0 < right - left <= WIDEST and LOWEST <= bottom < top <= HIGHEST and top > 0

    def in_a_row(self, glyphs: str | Sequence[int]) -> Drawn:
        """Each must fit."""
        extents = [self._extents[glyph] for glyph in glyphs]
        # In the middles of their pictures, to whole pixels, so that none depends on its neighbours.
        starts = [WIDTH * n + round((WIDTH - EM * (box[0] + box[2])) / 2) for n, box in enumerate(extents)]
        steps = [(start - starts[0]) / EM for start in starts[1:]]
        self._set(glyphs)
        native.set_positions(self._text, np.array(steps, np.float32).tobytes(), len(steps))
        first = max(0, starts[0] + math.floor(EM * extents[0][0]))
        return _framed(native.text_ink(self._document, self._text, EM), len(glyphs), first), list(
            map(_place, extents)
        )

    def alone(self, glyph: str | int, is_flipped: bool) -> Drawn:
        """Browsers store Type 3 fonts upside down, and flip them on the page."""
        left, bottom, right, top = self.extent(glyph)
        self._set(glyph)
        ink = native.text_ink(self._document, self._text, LONE_SIDE / max(right - left, top - bottom))
        return _framed(ink[::-1] if is_flipped and not self._has_em else ink), [NOWHERE]

    def cut_out(self, text_page: int, place: int) -> Drawn:
        """An upright glyph of a page whose code is unknown, from the picture of its text object."""
        item, size = native.char_objects(text_page, [place])[0], native.char_size(text_page, place)
        native.char_matrix(text_page, place, _MATRIX.at[0])
        to_text = _inverse(Matrix(*_MATRIX.values[:]))
        native.object_matrix(item, _MATRIX.at[0])
        own = Matrix(*_MATRIX.values[:])
        x0, x1, y0, y1 = native.char_ink(text_page, [place])[0].tolist()
        box = to_text.then(own).bounds(x0, y0, x1, y1)
        left, bottom, right, top = (edge / size for edge in to_text.bounds(x0, y0, x1, y1))
        if fits := self.fits(extent := (left, bottom, right, top)):
            scale = EM / abs(size) / math.hypot(own.c, own.d)
        else:
            scale = LONE_SIDE / max(box.x1 - box.x0, box.bottom - box.top)
        left, bottom, right, top = (scale * edge for edge in _bounds(item))
        ink = native.text_ink(
            self._document, item, scale if max(right - left, top - bottom) < LONGEST_RUN else 0
        )
        x, y = math.floor(left), math.ceil(top)
        rows = slice(max(0, math.floor(y - scale * box.bottom)), math.ceil(y - scale * box.top))
        columns = slice(max(0, round(scale * box.x0 - x)), round(scale * box.x1 - x))
        upright = np.rot90(ink[rows, columns], -round(2 * math.atan2(own.b, own.a) / math.pi))
        return _framed(upright), [_place(extent) if fits else NOWHERE]

    def _set(self, glyphs: str | int | Sequence[int]) -> None:
        if isinstance(glyphs, str):
            native.set_text(self._text, f"{glyphs}\0".encode("utf-16-le"))
        elif isinstance(glyphs, int):
            native.set_codes(self._text, ctypes.c_uint32(glyphs), 1)
        else:
            native.set_codes(self._text, (ctypes.c_uint32 * len(glyphs))(*glyphs), len(glyphs))

    def close(self) -> None:
        native.destroy_object(self._text)


def _bounds(item: int) -> Extent:
    native.object_bounds(item, *_EDGES.at)
    return _UNPACK(_EDGES.values)


def _place(extent: Extent) -> Place:
    left, bottom, right, top = extent
    return right - left, bottom, top


def _inverse(matrix: Matrix) -> Matrix:
    a, b, c, d, e, f = matrix
    return Matrix(*(term / (a * d - b * c) for term in (d, -b, -c, a, c * f - d * e, b * e - a * f)))


def _framed(ink: Pictures, count: int = 1, left: int = 1) -> Pictures:
    row, ink = np.zeros((HEIGHT, count * WIDTH), np.uint8), ink[: HEIGHT - 2, : count * WIDTH - left]
    row[1 : 1 + ink.shape[0], left : left + ink.shape[1]] = ink
    return row.reshape(HEIGHT, count, WIDTH).swapaxes(0, 1)
