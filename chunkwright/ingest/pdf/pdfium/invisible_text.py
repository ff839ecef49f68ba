"""Whether words show, found by drawing their part of the page with them and without them."""

import math
from contextlib import closing
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from chunkwright.ingest.pdf.graphics.colors import INDISTINCT
from chunkwright.ingest.pdf.graphics.geometry import Flags, within
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.covered_text import left_out
from chunkwright.ingest.pdf.pdfium.fonts import can_be_drawn
from chunkwright.ingest.pdf.text.words import Words
from chunkwright.layout.geometry import Rect, hull

LONGEST_SIDE = 1000  # pixels, of the whole page
MOST_LAYERS = 6  # that are drawn one by one; the rest go together


def find_invisible(page: Any, text_page: Any, size: Rect, words: Words, suspects: Flags) -> Flags:
    layer = words.each([state.layer for state in words.states])
    layers = list(dict.fromkeys(layer[suspects].tolist()))
    # Layers are told apart because one that is off may lie exactly under one that is on.
    groups = [[one] for one in layers[:MOST_LAYERS]] + [layers[MOST_LAYERS:]]
    unseen = np.zeros_like(suspects)
    for group in filter(None, groups):
        numbers = np.flatnonzero(
            suspects & words.each([state.layer in group for state in words.states])
        ).tolist()
        unseen[_invisible(page, native.address(text_page.raw), size, words, numbers)] = True
    return unseen


def _invisible(page: Any, text_page: int, size: Rect, words: Words, numbers: list[int]) -> list[int]:
    objects_of = {}
    for number in numbers:
        places = words.glyphs.source[words.starts[number] :][: words.lengths[number]].tolist()
        objects_of[number] = set(native.char_objects(text_page, places)) - {0}
    objects = set().union(*objects_of.values())
    scale = LONGEST_SIDE / max(size.x1, size.bottom, 1)
    area = within(hull([words.words[number] for number in numbers]), size)
    left, top = math.floor(area.x0 * scale), math.floor(area.top * scale)
    window = (left, top, math.ceil(area.x1 * scale) - left + 1, math.ceil(area.bottom * scale) - top + 1)

    before = _draw(page, size, scale, window)
    with left_out(objects):
        after = _draw(page, size, scale, window)
    changed = np.abs(before - after) > INDISTINCT

    invisible = []
    for number in numbers:
        x0, y0, x1, y1 = (max(0, round(edge)) for edge in (words.boxes[number] * scale - [left, top] * 2))
        if not changed[y0 : y1 + 1, x0 : x1 + 1].any() and all(
            can_be_drawn(item, words.words[number].text) for item in objects_of[number]
        ):
            invisible.append(number)
    return invisible


def _draw(page: Any, size: Rect, scale: float, window: tuple[int, int, int, int]) -> NDArray[np.int16]:
    left, top, width, height = window
    with closing(pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)) as bitmap:
        raw.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, 0xFFFFFFFF)
        raw.FPDF_RenderPageBitmap(
            bitmap, page, -left, -top, round(size.x1 * scale), round(size.bottom * scale), 0, 0
        )
        return np.array(bitmap.to_numpy(), np.int16)
