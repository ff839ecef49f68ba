"""A page drawn for OCR, with its covers and only the typed text that is to be recognised."""

from collections.abc import Sequence
from contextlib import closing
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PIL.Image import Image

from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.covered_text import left_out
from chunkwright.ingest.pdf.pdfium.display_list import DisplayList
from chunkwright.ingest.pdf.pdfium.fonts import can_be_drawn, describe
from chunkwright.ingest.pdf.pdfium.text import read_glyphs
from chunkwright.ingest.pdf.text.styles import plain_name
from chunkwright.layout.content import Word
from chunkwright.model.han import CJK_CHARACTER


class OcrPicture(NamedTuple):
    image: Image
    missing_fonts: frozenset[str]  # this machine has no glyphs for them, so they are left out


def draw(
    page: Any, display_list: DisplayList, scale: float, words: Sequence[Word], watermark: Sequence[Word]
) -> OcrPicture:
    """Text in the fonts of those words is drawn. Leaving the rest out, unlike painting over it, spares
    whatever lies beneath."""
    objects = display_list.texts.objects.tolist()
    fonts = {word.style.font for word in words}
    missing: frozenset[str] = frozenset()
    unwanted = set(objects)
    if fonts:
        name_of = cache(lambda font: plain_name(describe(font).name))
        names = {item: name_of(native.text_font(item)) for item in objects}
        missing = _missing_fonts(names, words)
        unwanted = {item for item, name in names.items() if name not in fonts or name in missing}
        if watermark:
            unwanted |= _set_like(
                page, display_list, set(map(_setting, watermark)) - set(map(_setting, words))
            )
    with left_out(unwanted), closing(page.render(scale, may_draw_forms=False)) as bitmap:
        return OcrPicture(bitmap.to_pil().convert("RGB"), missing)


def _missing_fonts(names: dict[int, str], words: Sequence[Word]) -> frozenset[str]:
    """A stand-in may well draw a Chinese font's digits, so its Han characters are what is tried."""
    han: dict[str, str] = {}
    for word in words:
        han[word.style.font] = han.get(word.style.font, "") + "".join(CJK_CHARACTER.findall(word.text))
    one_of_each = {native.text_font(item): item for item in names}.values()
    return frozenset(
        names[item]
        for item in one_of_each
        if han.get(names[item]) and not can_be_drawn(item, han[names[item]])
    )


def _setting(word: Word) -> tuple[str, int, float, int]:
    return word.style.font, word.style.color, word.size, word.turns


def _set_like(page: Any, display_list: DisplayList, settings: set[tuple[str, int, float, int]]) -> set[int]:
    with closing(page.get_textpage()) as text_page:
        glyphs = read_glyphs(text_page, display_list)
        alike = [
            (style.font, style.color, size, turns) in settings for size, turns, style, *_ in glyphs.states
        ]
        places = glyphs.source[np.flatnonzero(glyphs.each(alike))].tolist()
        return set(native.char_objects(native.address(text_page.raw), places)) - {0}
