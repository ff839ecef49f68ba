"""A page's glyphs, through PDFium."""

import ctypes
from typing import Any

import numpy as np
import pypdfium2.raw as raw

from chunkwright.ingest.pdf import batches, native
from chunkwright.ingest.pdf.glyphs import Codes, Flags, Floats, Glyphs, Indexes, is_blank
from chunkwright.ingest.pdf.overprint import LEAST_SHIFT, emboldened
from chunkwright.ingest.pdf.pdfium_looks import read_looks
from chunkwright.ingest.pdf.pdfium_objects import Scene, Texts

_BREAKING_HYPHENS = (0x02, 0xFFFE)  # how PDFium reports a hyphen that ends a line
_COPY_LAGS = range(1, 6)  # PDFium drops a text object that repeats one of the five before it
SAME_EXTENT = 0.02  # points
FARTHEST_COPY = 0.4  # of the height of its ink
JUMP = 0.1  # of a glyph's height


def read_glyphs(text_page: Any, scene: Scene) -> Glyphs:
    handle, count = native.address(text_page), max(0, raw.FPDFText_CountChars(text_page))
    codes = _codes(text_page, handle, count)
    blank = is_blank(codes)
    places = np.flatnonzero(~blank) if len(scene.texts.objects) else np.zeros(0, np.intp)
    # A line break that PDFium guesses is no space: it also guesses them around an exponent.
    spaced = np.concatenate([[True], blank & (codes != 10) & (codes != 13)])[places]
    corners = batches.char_boxes(handle, places.tolist())
    display = scene.frames[0].to_page
    boxes = display.all_bounds(corners)
    unset = np.zeros_like(spaced)
    if not len(places):
        return Glyphs([], codes[places], boxes, spaced, places, np.zeros(0), places, places, unset, unset)

    under, over = _repeats(scene.texts)
    asked = np.arange(len(places)) if len(under) else _possible_starts(corners, spaced)
    found = _text_numbers(handle, places[asked], scene.texts)
    changed = np.concatenate([[True], found[1:] != found[:-1]])
    firsts, texts = asked[changed], found[changed]
    topmost = _topmost(texts, under, over, len(scene.texts.objects))
    heights = boxes[firsts, 3] - boxes[firsts, 1]
    looks, look, baseline = read_looks(handle, places[firsts], topmost, heights, scene)
    run = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(places)))
    depth, copied = scene.texts.depth[topmost], topmost != texts
    glyphs = Glyphs(
        looks, codes[places], boxes, spaced, look[run], baseline[run], depth[run], places, copied[run], unset
    )
    if copied.any():
        shift = np.abs(scene.texts.boxes[topmost] - scene.texts.boxes[texts]).max(axis=1)
        glyphs = glyphs.restyled(shift[run] > LEAST_SHIFT * glyphs.size, emboldened)
    return _without_surrogates(glyphs)


def _codes(text_page: Any, handle: int, count: int) -> Codes:
    buffer = np.zeros(2 * count + 2, np.uint16)
    written = raw.FPDFText_GetText(
        text_page, 0, count, buffer.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort))
    )
    if written == count + 1:
        codes = buffer[:count].astype(np.uint32)
    else:  # the text as a whole leaves some glyphs out, and so no longer lines up with their boxes
        codes = np.array(batches.char_codes(handle, range(count)), np.uint32)
    codes[(codes == _BREAKING_HYPHENS[0]) | (codes == _BREAKING_HYPHENS[1])] = ord("-")
    return codes


def _possible_starts(corners: Floats, spaced: Flags) -> Indexes:
    """Many files draw each glyph as an object of its own, so one that carries on a word is not asked."""
    left, top, right, bottom = corners.T
    fresh = spaced.copy()
    fresh[0] = True
    fresh[1:] |= (top[1:] != top[:-1]) | (bottom[1:] != bottom[:-1])
    fresh[1:] |= (left[1:] < left[:-1]) | (left[1:] - right[:-1] > JUMP * (top - bottom)[1:])
    return np.flatnonzero(fresh)


def _text_numbers(handle: int, places: Indexes, texts: Texts) -> Indexes:
    objects = np.array(batches.char_objects(handle, places.tolist()), np.intp)
    order = np.argsort(texts.objects)
    return order.take(np.searchsorted(texts.objects[order], objects), mode="clip")


def _repeats(texts: Texts) -> tuple[Indexes, Indexes]:
    """Pairs of text objects with the same extent in nearly the same place."""
    x0, top, x1, bottom = texts.boxes.T
    width, height = x1 - x0, bottom - top
    reach = np.minimum(FARTHEST_COPY * height, width / 2)
    near = [np.flatnonzero(np.abs(x0[lag:] - x0[:-lag]) < reach[lag:]) for lag in _COPY_LAGS]
    under = np.concatenate(near)
    over = under + np.repeat(_COPY_LAGS, [len(found) for found in near])
    same = np.abs(top[under] - top[over]) < FARTHEST_COPY * height[over]
    same &= np.abs(width[under] - width[over]) + np.abs(height[under] - height[over]) < SAME_EXTENT
    return under[same], over[same]


def _topmost(texts: Indexes, under: Indexes, over: Indexes, count: int) -> Indexes:
    """Of a string printed several times PDFium keeps the first copy, but it is the last that shows."""
    if not len(under):
        return texts
    kept = np.zeros(count, bool)
    kept[texts] = True
    dropped = ~kept[over]
    last = np.arange(count)
    np.maximum.at(last, under[dropped], over[dropped])
    return last[texts]


def _without_surrogates(glyphs: Glyphs) -> Glyphs:
    codes = glyphs.codes
    pairs = np.flatnonzero((codes[:-1] >> 10 == 0x36) & (codes[1:] >> 10 == 0x37))
    if not len(pairs):
        return glyphs
    codes[pairs] = 0x10000 + ((codes[pairs] & 0x3FF) << 10) + (codes[pairs + 1] & 0x3FF)
    return glyphs.only(np.delete(np.arange(len(codes)), pairs + 1))
