"""A page's words, through PDFium."""

import ctypes
import math
from collections import deque
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from chunkwright.ingest.pdf import native
from chunkwright.ingest.pdf.fonts import style_of
from chunkwright.ingest.pdf.glyphs import Glyphs, Paint, Run, direction, is_blank, words_by_paint
from chunkwright.ingest.pdf.matrix import Matrix
from chunkwright.layout.content import Word

_STROKED = (raw.FPDF_TEXTRENDERMODE_FILL_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE_CLIP)
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
_BREAKING_HYPHENS = (0x02, 0xFFFE)  # how PDFium reports a hyphen that ends a line
FAINT_ALPHA = 128


def read_words(text_page: Any, display: Matrix) -> dict[Paint, list[Word]]:
    handle, count = native.address(text_page), max(0, raw.FPDFText_CountChars(text_page))
    codes = _codes(text_page, handle, count)
    blank = is_blank(codes)
    places = np.flatnonzero(~blank)
    indexes = places.tolist()
    # A line break that PDFium guesses is no space: it also guesses them around an exponent.
    spaced = np.concatenate([[True], blank & (codes != 10) & (codes != 13)])[places]

    corners = np.zeros((len(indexes), 4), np.float32)
    slots = range(corners.ctypes.data, corners.ctypes.data + corners.nbytes, 16)
    deque(map(native.char_box, repeat(handle), indexes, slots), maxlen=0)
    objects = np.fromiter(map(native.char_object, repeat(handle), indexes), np.uintp, len(indexes))

    # Many files draw each glyph as an object of its own, so one that lies level with the last is not asked.
    fresh = np.ones(len(indexes), bool)
    moved = (corners[1:, 1] != corners[:-1, 1]) | (corners[1:, 3] != corners[:-1, 3])
    fresh[1:] = (objects[1:] != objects[:-1]) & (moved | spaced[1:])
    boxes = _displayed(corners, display)
    firsts = np.flatnonzero(fresh)
    heights = (boxes[firsts, 3] - boxes[firsts, 1]).tolist()
    runs = _runs(handle, places[firsts].tolist(), objects[firsts].tolist(), heights, display)
    glyphs = Glyphs(codes[places], boxes, spaced, np.cumsum(fresh) - 1)
    return words_by_paint(_without_surrogates(glyphs), runs)


def _codes(text_page: Any, handle: int, count: int) -> NDArray[np.uint32]:
    buffer = np.zeros(2 * count + 2, np.uint16)
    written = raw.FPDFText_GetText(
        text_page, 0, count, buffer.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort))
    )
    if written == count + 1:
        codes = buffer[:count].astype(np.uint32)
    else:  # the text as a whole leaves some glyphs out, and so no longer lines up with their boxes
        codes = np.fromiter(map(native.char_unicode, repeat(handle), range(count)), np.uint32, count)
    codes[(codes == _BREAKING_HYPHENS[0]) | (codes == _BREAKING_HYPHENS[1])] = ord("-")
    return codes


def _without_surrogates(glyphs: Glyphs) -> Glyphs:
    codes = glyphs.codes
    pairs = np.flatnonzero((codes[:-1] >> 10 == 0x36) & (codes[1:] >> 10 == 0x37))
    if not len(pairs):
        return glyphs
    codes[pairs] = 0x10000 + ((codes[pairs] & 0x3FF) << 10) + (codes[pairs + 1] & 0x3FF)
    kept = np.delete(np.arange(len(codes)), pairs + 1)
    return Glyphs(codes[kept], glyphs.boxes[kept], glyphs.spaced[kept], glyphs.run[kept])


def _displayed(corners: NDArray[np.float32], display: Matrix) -> NDArray[np.float64]:
    a, b, c, d, e, f = display
    points = np.nan_to_num(corners.astype(np.float64), posinf=0, neginf=0)
    xs = a * points[:, 0::2] + c * points[:, 1::2] + e
    ys = b * points[:, 0::2] + d * points[:, 1::2] + f
    edges = [np.minimum(*xs.T), np.minimum(*ys.T), np.maximum(*xs.T), np.maximum(*ys.T)]
    return np.stack(edges, axis=1)


def _runs(
    handle: int, indexes: list[int], objects: list[int], heights: list[float], display: Matrix
) -> list[Run]:
    matrix, origin = native.Slots(ctypes.c_float, 6), native.Slots(ctypes.c_double, 2)
    color = native.Slots(ctypes.c_uint, 4)
    p, q, r, s, t, u = display
    fonts: dict[int | None, tuple[str, int]] = {}
    looks: dict[tuple[Any, ...], Run] = {}
    runs = []
    for index, text_object, height in zip(indexes, objects, heights, strict=True):
        native.char_matrix(handle, index, matrix.at[0])
        native.char_origin(handle, index, *origin.at)
        native.fill_color(text_object, *color.at)
        font, mode = native.text_font(text_object), native.text_render_mode(text_object)
        key = (font, mode, native.char_font_size(handle, index), *matrix.values[:4], *color.values[:])
        if (look := looks.get(key)) is None:
            if font not in fonts:
                fonts[font] = _describe(font)
            look = looks[key] = _look(*fonts[font], key[1:], height, display)
        x, y = origin.values[:]
        baseline = p * x + r * y + t if look.turns % 2 else q * x + s * y + u
        runs.append(Run(look.size, baseline, look.turns, look.style, look.paint))
    return runs


def _look(name: str, flags: int, state: tuple[Any, ...], height: float, display: Matrix) -> Run:
    mode, font_size, a, b, c, d, red, green, blue, alpha = state
    advance = math.hypot(a, b)
    size = abs(font_size * (a * d - b * c)) / advance if advance else 0.0
    if not 0.5 < size < 2000 or (not name and not size / 3 < height < size * 3):
        size = max(height, 0.5)  # a Type 3 font has a scale of its own
    if font_size < 0:
        a, b = -a, -b
    leaning = abs(a * c + b * d) > 0.15 * advance * math.hypot(c, d)
    bold = mode in _STROKED or bool(flags & _BOLD_FLAG)
    style = style_of(name, red << 16 | green << 8 | blue, bold, leaning or bool(flags & _ITALIC_FLAG))
    paint: Paint = "solid"
    if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (alpha == 0 and mode == raw.FPDF_TEXTRENDERMODE_FILL):
        paint = "invisible"
    elif alpha < FAINT_ALPHA:
        paint = "faint"
    turns = direction(display.a * a + display.c * b, display.b * a + display.d * b)
    return Run(round(size, 1), 0.0, turns, style, paint)


def _describe(font: int | None) -> tuple[str, int]:
    handle = ctypes.cast(font or 0, raw.FPDF_FONT)
    name = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(handle, name, len(name))
    return name.value.decode("utf-8", "replace"), max(0, raw.FPDFFont_GetFlags(handle))
