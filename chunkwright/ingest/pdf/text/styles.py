"""A glyph's state, from its font, from how it is painted, and from the marked content around it."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from chunkwright.ingest.pdf.graphics.geometry import Matrix
from chunkwright.ingest.pdf.text.glyphs import TextState, direction, is_emboldened, paint_of
from chunkwright.layout.content import TextStyle

_SUBSET = re.compile(r"^[A-Z]{6}\+")
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|-medi(?:ital)?$|^cmbx|^sfbx|^cmb\d)|[-.,+](?:B|Bd|BI|BdIt|SB|Sb)\b|Bd"
)
_ITALIC = re.compile(r"(?i:ital|oblique|^cmti|^cmmi|^sfti)|It$|[-.,+](?:I|BI)\b")
# TeX's font of large signs, and those modelled on it. Their glyphs hang from the baseline.
EXTENSION_FONT = re.compile(r"(?i)cmex|Maths?[-_]?Extension|^[tp]xex$|^mtex$")
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
SMALLEST_SIZE, SMALLEST_PRINT, LARGEST_SIZE = 0.5, 4.0, 2000.0  # points
LEAN = 0.15  # the sine of the least shear that fakes italics

PAGINATION = "Pagination"  # a header, a footer or a watermark
_ROLES = frozenset(["H1", "H2", "H3", "H4", "H5", "H6", "Title"])


class Font(NamedTuple):
    name: str
    flags: int


def text_state(
    font: Font, em: Matrix, height: float, render_mode: int, color: int, opacity: float
) -> TextState:
    """`em` takes the font's em square to the displayed page; `height` is that of a glyph's box there."""
    a, b, c, d, _, _ = em
    advance = math.hypot(a, b)
    size = abs(a * d - b * c) / advance if advance else 0.0
    unnamed = font.name in ("", "unknown")
    is_unlike = height < size / 3 or (height > size * 3 and size < SMALLEST_PRINT)  # a bracket may be as tall
    if not SMALLEST_SIZE < size < LARGEST_SIZE or (unnamed and is_unlike):
        size = max(height, SMALLEST_SIZE)  # a Type 3 font has a scale of its own
    leaning = abs(a * c + b * d) > LEAN * advance * math.hypot(c, d)
    style = _style(font, color, is_emboldened(render_mode), leaning)
    return TextState(round(size, 1), direction(a, b), style, paint_of(render_mode, opacity))


def hangs(state: TextState) -> bool:
    return _is_extension_font(state.style.font)


@lru_cache(maxsize=1024)
def _is_extension_font(font: str) -> bool:
    return EXTENSION_FONT.search(font) is not None


def plain_name(name: str) -> str:
    return _SUBSET.sub("", name)


@lru_cache(maxsize=4096)
def _style(font: Font, color: int, bold: bool, italic: bool) -> TextStyle:
    name = plain_name(font.name)
    bold = bold or bool(font.flags & _BOLD_FLAG or _BOLD.search(name))
    return TextStyle(name, bold, italic or bool(font.flags & _ITALIC_FLAG or _ITALIC.search(name)), color)


@lru_cache(maxsize=4096)
def shared(style: TextStyle) -> TextStyle:
    """Equal styles come back as one object, which lets layout compare them by identity."""
    return style


class MarkedContent(NamedTuple):
    """What the marks in a page's drawing commands say of the text inside them."""

    role: str = ""
    layer: int = 0


UNMARKED = MarkedContent()


def marked_as(tag: str) -> MarkedContent:
    return MarkedContent(tag) if tag in _ROLES else UNMARKED
