"""Which fonts draw other characters than they yield, found by looking at their glyphs.

A few glyphs of each font are measured, and one or two are drawn. Only a doubt has the rest drawn.
A glyph counts against its font only if it looks like some other character, so ornaments and signs pass.
"""

import re
import string
import unicodedata
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.fonts import describe
from chunkwright.ingest.pdf.pdfium.glyph_shapes import (
    Extent,
    Pen,
    Shapes,
    alphabet,
    ink_size,
    shapes_of,
    usual_shapes,
)
from chunkwright.ingest.pdf.text.characters import font_signs, ordinary
from chunkwright.ingest.pdf.text.glyphs import Glyphs, spelled
from chunkwright.ingest.pdf.text.styles import plain_name
from chunkwright.model.han import CJK_LETTER_RANGE, HAN_CHARACTER
from chunkwright.ocr.triage.garbled import SIGN_FONT
from chunkwright.ocr.triage.spelling import NO_CHARACTER

MOST_FONTS = 64  # that are kept loaded
MEASURED, MOST_DRAWN = 3, 40  # characters besides the digits
SEARCHED_CODES = 256
ENOUGH_DIGITS = 5  # different ones, for their extents to show a shuffle
# In ems.
DESCENDER, ASCENDER, SQUARE, NEARLY, SAME_SIZE = -0.1, 0.6, 0.76, 0.01, 0.0015
STEM = 0.57  # the width of an i, as a share of its height
# Likenesses. A glyph scores about 0.95 for its own character in another typeface, and 0.3 for any other.
UNLIKE, LIKE, VERY_LIKE = 0.6, 0.75, 0.85
MARGIN, WIDE_MARGIN = 0.15, 0.25
WRONG_SHARE = 0.5
SQUARE_SHARE = 0.25  # of a font's glyphs, before the many Han characters are drawn to compare with

_TELLING = "ipglydhbkqj"  # letters that their extent tells from most others
_NOT_DIGITS = re.compile(r"[^\d.,]")
_COMMON_HAN = "的年和有第表"  # so that later pages need nothing drawn
_TWINS = {one: group for group in ("0Oo", "1Ili", "9gq") for one in group}
_CJK_LETTER = re.compile(f"[{CJK_LETTER_RANGE}]")
_STANDARD = re.compile(r"(Helvetica|Times|Courier)(-Roman|-(Bold)?(Italic|Oblique)?)?")


class _Glyph(NamedTuple):
    claimed: str
    shape: Shapes
    own: float  # its likeness to what it claims to be
    may_be_han: bool
    drawn: str = ""  # the other character that it looks like
    plainly: bool = False


class _Font(NamedTuple):
    name: str
    is_checked: bool
    pen: Pen
    seen: dict[tuple[str, bool, tuple[float, float] | None], _Glyph | None]


class CharacterMaps:
    """Of one document. Its fonts stay loaded, so that a handle means the same font on every page."""

    def __init__(self, document: Any) -> None:
        self._document = native.address(document)
        self._fonts: dict[int, _Font] = {}

    def mismapped(self, text_page: Any, glyphs: Glyphs) -> frozenset[str]:
        """The names of such fonts, judged by this page's characters alone."""
        if len(self._fonts) > MOST_FONTS:
            self.close()
        page = native.address(text_page)
        fonts = map(self._font, set(glyphs.font[glyphs.run_starts].tolist()) if len(glyphs.codes) else ())
        return frozenset(f.name for f in fonts if f.is_checked and self._is_mismapped(f, page, glyphs))

    def _font(self, handle: int) -> _Font:
        if handle not in self._fonts:
            name, pen = plain_name(describe(handle).name), Pen(self._document, handle)
            is_checked = _is_checked(name, native.font_is_embedded(handle))
            self._fonts[handle] = _Font(name, is_checked, pen, {})
        return self._fonts[handle]

    def _is_mismapped(self, font: _Font, text_page: int, glyphs: Glyphs) -> bool:
        numbers = (glyphs.font == font.pen.font).nonzero()[0]
        text = spelled(glyphs.codes[numbers])

        def look(characters: list[str]) -> list[_Glyph]:
            places = {one: int(glyphs.source[numbers[text.index(one)]]) for one in characters}
            return [glyph for one, place in places.items() if (glyph := self._glyph(one, text_page, place))]

        digits = [one for one in string.digits if one in text]
        first = _first_to_draw(font.pen, text, digits)
        if not (first and any(glyph.drawn or glyph.may_be_han or _is_unlike(glyph) for glyph in look(first))):
            return False
        figures = look(digits)
        rest = look([one for one in dict.fromkeys(text) if one not in digits][:MOST_DRAWN])
        letters = [glyph for glyph in rest if glyph.claimed.isascii() and glyph.claimed.isalpha()]
        if any(map(_are_wrong, (figures, letters, rest, figures + rest))):
            return True
        square = [glyph for glyph in figures + rest if glyph.may_be_han]
        is_han = len(square) > max(1, SQUARE_SHARE * len(rest))
        return is_han and _are_wrong([_identified(glyph, han=True) for glyph in square])

    def _glyph(self, character: str, text_page: int, place: int) -> _Glyph | None:
        """It is asked for its font, since a run may pass into another of the same height."""
        handle = native.text_font(native.char_objects(text_page, [place])[0])
        if not (handle and (font := self._font(handle)).is_checked):
            return None
        facts = character, native.is_unmapped(text_page, place) > 0, ink_size(text_page, place)
        if facts not in font.seen:
            font.seen[facts] = _found(font.pen, *facts)
        return font.seen[facts]

    def close(self) -> None:
        while self._fonts:
            self._fonts.popitem()[1].pen.close()


@lru_cache(maxsize=1024)
def _is_checked(name: str, is_embedded: bool) -> bool:
    """What a stand-in draws says nothing of the font that it stands for."""
    return bool(is_embedded or _STANDARD.fullmatch(name)) and not (SIGN_FONT.search(name) or font_signs(name))


def _first_to_draw(pen: Pen, text: str, digits: list[str]) -> list[str]:
    """Those whose extent is odd, and one more where too few can be measured."""
    telling = [one for one in _TELLING if one in text][:MEASURED]
    chosen = [one for one in telling if not _fits(one, *pen.extent(one))]
    if len(digits) > 1:
        odd = _odd_digits({one: pen.extent(one) for one in digits})
        chosen += odd or digits[-1:] * (len(digits) < ENOUGH_DIGITS)
    if han := not text.isascii() and HAN_CHARACTER.search(text):
        chosen.append(next((one for one in _COMMON_HAN if one in text), han[0]))
    elif len(telling) < 2 and len(others := _NOT_DIGITS.findall(text)) > 2:
        chosen.append(max(others))
    return chosen


def _fits(letter: str, left: float, bottom: float, right: float, top: float) -> bool:
    if letter in "gjpqy":
        return bottom < DESCENDER
    return bottom > DESCENDER and top > ASCENDER and (letter not in "il" or right - left < STEM * top)


def _odd_digits(extents: dict[str, Extent]) -> list[str]:
    """1 is the narrowest and 4 the widest, and round digits dip further under the baseline than flat ones."""
    widths = {one: right - left for one, (left, _, right, _) in extents.items()}
    if widths.get("1", 0) > min(widths.values()):
        return ["1", min(widths, key=widths.__getitem__)]
    if widths.get("4", 1) < max(widths.values()) - NEARLY:
        return ["4"]
    dips = {one: extent[1] for one, extent in extents.items()}
    curved = max((one for one in "035689" if one in dips), key=dips.__getitem__, default="")
    flat = min((one for one in "124" if one in dips), key=dips.__getitem__, default="")
    return [curved, flat] if curved and flat and dips[curved] >= dips[flat] else []


def _found(pen: Pen, character: str, unmapped: bool, size: tuple[float, float] | None) -> _Glyph | None:
    """Where several codes yield one character, the glyph on the page is known by its size."""

    def is_it(glyph: str | int) -> bool:
        left, bottom, right, top = pen.extent(glyph)
        return not size or max(abs(right - left - size[0]), abs(top - bottom - size[1])) < SAME_SIZE

    first = ord(character) if unmapped else character  # PDFium gives the code for want of a map
    candidates = [first] if is_it(first) else filter(is_it, range(SEARCHED_CODES))
    judged = (_judged(pen, glyph, character, unmapped) for glyph in candidates)
    return max(filter(None, judged), key=attrgetter("own"), default=None)


def _judged(pen: Pen, glyph: str | int, character: str, unmapped: bool) -> _Glyph | None:
    """None where there is nothing to compare."""
    claimed = unicodedata.normalize("NFKC", ordinary(character))
    if len(claimed) != 1 or not (picture := pen.draw(glyph)).any():
        return None
    shape = shapes_of([picture])[0]
    own = float((_forms(claimed) @ shape).max(initial=-1))
    if own > 1 - MARGIN:
        return _Glyph(claimed, shape, own, may_be_han=False)
    left, bottom, right, top = pen.extent(glyph)
    is_square = min(right - left, top - bottom) > SQUARE or bool(HAN_CHARACTER.match(claimed))
    if own > -1 or unmapped or NO_CHARACTER.match(claimed):
        return _identified(_Glyph(claimed, shape, own, is_square and own < UNLIKE), han=False)
    # Other alphabets share shapes with Latin, but none with Han.
    is_foreign = unicodedata.category(claimed)[0] in "LMC" and not _CJK_LETTER.match(claimed)
    return _Glyph(claimed, shape, UNLIKE, may_be_han=True) if is_square and is_foreign else None


@cache
def _forms(character: str) -> Shapes:
    """Small capitals and old-style figures are not wrong."""
    forms = {character, character.swapcase()[0], *_TWINS.get(character, "")}
    return np.vstack(list(map(usual_shapes, forms)))


def _identified(glyph: _Glyph, *, han: bool) -> _Glyph:
    characters, shapes = alphabet(han=han)
    likeness = shapes @ glyph.shape
    if (best := likeness.max(initial=0)) < max(LIKE, glyph.own + MARGIN):
        return glyph
    plainly = best > max(VERY_LIKE, glyph.own + WIDE_MARGIN)
    return glyph._replace(drawn=characters[likeness.argmax()], plainly=bool(plainly))


def _is_unlike(glyph: _Glyph) -> bool:
    return glyph.own < UNLIKE and glyph.claimed.isalnum()


def _are_wrong(glyphs: list[_Glyph]) -> bool:
    """Different ones are counted, since all the glyphs that a font lacks are drawn as one box."""
    if any(glyph.plainly and glyph.claimed.isdigit() and glyph.drawn.isdigit() for glyph in glyphs):
        return True
    wrong = [glyph.drawn for glyph in glyphs if glyph.drawn]
    return len(set(wrong)) > 1 and len(wrong) >= WRONG_SHARE * len(glyphs)
