"""Ligatures and signs for which a font gives no character, known by their shapes."""

import string
from contextlib import closing
from functools import cache

import numpy as np

from chunkwright.ingest.pdf.formulas.signs import STAND_INS
from chunkwright.ingest.pdf.graphics.geometry import Floats
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.fonts import describe
from chunkwright.ingest.pdf.pdfium.glyph_shapes import Pen, Shapes, shapes_of, usual_pens
from chunkwright.ingest.pdf.pdfium.stretched import StretchedSigns
from chunkwright.ingest.pdf.text.characters import LIGATURES, font_signs
from chunkwright.ingest.pdf.text.glyphs import Codes
from chunkwright.ingest.pdf.text.styles import EXTENSION_FONT, plain_name

LEAST_SCORE = 0.78  # its likeness, less what its extent counts against it
EXTENT_WEIGHT = 1.5  # times the square of the ems by which an edge is elsewhere
LEAST_LEAD = 0.015  # over the next reading
FARTHEST_FOOT = 0.22  # ems between the lower edges, which tell ^ from Λ
MOST = 200  # different glyphs on a page; more are a garbled font's

HYPHEN = 0x02  # how PDFium reports one that ends a line
_SIGNS = "“”‘’„–—•·†‡§¶©®™±×÷µ°€£¥ß*~^-"
_SYMBOLS = "≤≥≠≈∞−→αβγδεζθλξπστφψωΓΔΘΛΠΣΦΨΩ"
_RARE = ["ft", "tf"]
_IN_SYMBOL_FONT = str.maketrans("ΔΩ", "\u2206\u2126")
_ALIKE = {one: [*group] for group in ("–—−-", "•·") for one in group}  # but for their sizes
# A glyph that is most like one of these stays unknown. A font that lacks letters is left to OCR.
_RIVALS = string.ascii_letters + string.digits + "!\"#$%&'()+,./:;<=>?@[\\]_{|}«»ÆæŒœØøº`´¯¸ðþòôñü"
# For want of a map PDFium gives the glyph's code: a control character, or the Ɵ of informaƟon.
# Word gives U+FFFD for a sign that it stretches, or the glyph's number, which is a letter of South Asia
# or Ethiopia.
_CONTROL, _LETTER, _PRIVATE, _NONE, _NUMBER = 1, 2, 3, 4, 5
_KINDS = np.zeros(0xFFFF, np.uint8)
_KINDS[[*range(1, 0x20), *range(0x7F, 0xA0)]] = _CONTROL
_KINDS[0x100:0x250], _KINDS[0xE000:0xF003] = _LETTER, _PRIVATE
_KINDS[[0, 0xFFFD]] = _NONE
_KINDS[0xD00:0xE80] = _KINDS[0x1200:0x1280] = _NUMBER
MOST_NUMBERS = 0.25  # of a page's characters; more are its language


def identify_unmapped(codes: Codes, document: int, text_page: int) -> None:
    """Changes the codes of a text page."""
    kinds = _KINDS.take(codes, mode="clip")
    breaks = np.flatnonzero((codes[:-1] == ord("\r")) & (codes[1:] == ord("\n")))
    kinds[breaks] = kinds[breaks + 1] = 0
    places = np.flatnonzero(kinds)
    if np.count_nonzero(kinds[places] == _NUMBER) > MOST_NUMBERS * len(codes):
        places = places[kinds[places] != _NUMBER]
    found: dict[tuple[int, int], int] = {}
    signs = StretchedSigns(document, text_page, len(codes))
    for place in places.tolist():
        code, is_unmapped = int(codes[place]), native.is_unmapped(text_page, place) > 0
        if is_unmapped or kinds[place] >= _PRIVATE:
            font = native.text_font(native.char_objects(text_page, [place])[0])
            if font and kinds[place] <= _PRIVATE and (font, code) not in found and len(found) < MOST:
                found[font, code] = _code_of(document, font, code if is_unmapped else chr(code), code)
            codes[place] = found.get((font, code), code)
            if font and codes[place] == code and (sign := signs.at(place, font, code)):
                codes[place] = ord(STAND_INS.get(sign, sign))
        elif code == HYPHEN:
            codes[place] = ord("-")


def _code_of(document: int, font: int, glyph: int | str, code: int) -> int:
    """Only a control character may be a sign, since icons and other alphabets look like many."""
    name = plain_name(describe(font).name)
    if EXTENSION_FONT.search(name) or code in font_signs(name):
        return code
    with closing(Pen(document, font)) as pen:
        extent, shape = pen.extent(glyph), shapes_of([pen.draw(glyph)])[0]
    texts, extents, shapes = _repertoire()
    scores = shapes @ shape - EXTENT_WEIGHT * np.square(extents - extent).max(axis=1)
    scores[np.abs(extents[:, 1] - extent[1]) > FARTHEST_FOOT] = 0
    scores[np.isin(texts, _RARE)] -= 2 * LEAST_LEAD
    text = texts[scores.argmax()]
    rival = scores[~np.isin(texts, _ALIKE.get(text, [text]))].max()
    if scores.max() < max(LEAST_SCORE, rival + LEAST_LEAD) or text in [*_RIVALS]:
        return code
    return LIGATURES.get(text) or (ord(text) if _KINDS[code] == _CONTROL else code)


@cache
def _repertoire() -> tuple[list[str], Floats, Shapes]:
    drawn = [(text, pen) for text in (*LIGATURES, *_SIGNS, *_RIVALS) for pen in usual_pens("latin")]
    drawn += [(text, pen) for text in _SYMBOLS for pen in usual_pens("symbol")]
    glyphs = [(text.translate(_IN_SYMBOL_FONT), pen) for text, pen in drawn]
    extents = np.array([pen.extent(glyph) for glyph, pen in glyphs])
    return [text for text, _ in drawn], extents, shapes_of([pen.draw(glyph) for glyph, pen in glyphs])
