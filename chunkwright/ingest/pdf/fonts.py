"""What a font's name says of its look."""

import re
from functools import lru_cache

from chunkwright.layout.content import Style

_SUBSET = re.compile(r"^[A-Z]{6}\+")
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|-medi(?:ital)?$|^cmbx|^sfbx|^cmb\d)|[-.,+](?:B|Bd|BI|BdIt|SB|Sb)\b|Bd"
)
_ITALIC = re.compile(r"(?i:ital|oblique|^cmti|^cmmi|^sfti)|It$|[-.,+](?:I|BI)\b")


@lru_cache(maxsize=4096)
def style_of(font: str, color: int, bold: bool = False, italic: bool = False) -> Style:
    """Equal styles come back as one object, which lets layout compare them by identity."""
    font = _SUBSET.sub("", font)
    return _shared(Style(font, bold or bool(_BOLD.search(font)), italic or bool(_ITALIC.search(font)), color))


@lru_cache(maxsize=4096)
def _shared(style: Style) -> Style:
    return style
