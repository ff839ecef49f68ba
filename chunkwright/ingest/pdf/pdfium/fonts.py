"""Fonts, and making up for those that neither the file nor this machine has."""

import ctypes

import numpy as np
import pypdfium2.raw as raw

from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.display_list import Container, TextObjects
from chunkwright.ingest.pdf.text.styles import Font

NO_WIDTH = 0.01  # points
STAND_IN_WIDTH = 4.0
_COMMON_HAN = ord("中")


def describe(font: int | None) -> Font:
    name = ctypes.create_string_buffer(256)
    native.font_name(font, ctypes.addressof(name), len(name))
    return Font(name.value.decode("utf-8", "replace"), max(0, native.font_flags(font)))


def can_be_drawn(item: int, text: str) -> bool:
    """Text in a font that this machine lacks draws nothing here, though it shows elsewhere."""
    font = native.text_font(item)
    if native.font_is_embedded(font) or not describe(font).name:
        return True
    return any(native.glyph_path(font, ord(character), 1.0) for character in text)


def widen_undrawn(texts: TextObjects, containers: list[Container]) -> None:
    """PDFium reads no text from an object without ink, such as a lone Han character in a missing font.

    Measuring it while it is stroked gives it a width.
    """
    x0, top, x1, bottom = texts.boxes.T
    inkless = np.flatnonzero(np.minimum(x1 - x0, bottom - top) < NO_WIDTH)
    items = texts.objects[inkless].tolist()
    fonts = list(map(native.text_font, items))
    missing = set(filter(_is_missing_han_font, set(fonts)))
    for number, item, font in zip(inkless.tolist(), items, fonts, strict=True) if missing else ():
        if font in missing:
            handle, mode = ctypes.cast(item, raw.FPDF_PAGEOBJECT), native.text_render_mode(item)
            raw.FPDFPageObj_SetStrokeWidth(handle, STAND_IN_WIDTH)
            raw.FPDFTextObj_SetTextRenderMode(handle, raw.FPDF_TEXTRENDERMODE_STROKE)
            raw.FPDFPageObj_Transform(handle, 1, 0, 0, 1, 0, 0)
            raw.FPDFTextObj_SetTextRenderMode(handle, mode)
            texts.boxes[number] = containers[texts.container[number]].to_page.all_bounds(
                native.object_boxes([item])
            )[0]


def _is_missing_han_font(font: int) -> bool:
    if native.font_is_embedded(font) or native.glyph_path(font, _COMMON_HAN, 1.0):
        return False
    width = ctypes.c_float()
    raw.FPDFFont_GetGlyphWidth(ctypes.cast(font, raw.FPDF_FONT), _COMMON_HAN, 1.0, width)
    return round(abs(width.value), 1) == 1  # a Han character advances one em, across or down
