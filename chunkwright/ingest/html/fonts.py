"""The size, weight and slant of an element's text, as far as the page itself states them."""

import re
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from chunkwright.ingest.html.dom import attribute

_MEDIUM = 24.0  # half points
_STEP = 1.2
_KEYWORDS = ("x-small", "small", "medium", "large", "x-large", "xx-large", "xxx-large")  # <font size> 1 to 7
_KEYWORD_SIZES = dict(zip(_KEYWORDS, (15.0, 20.0, _MEDIUM, 27.0, 36.0, 48.0, 72.0), strict=True))
_UNITS = {"pt": 2.0, "px": 1.5, "rem": _MEDIUM}
_LENGTH = re.compile(r"(?<![\w./])(\d{1,4}(?:\.\d+)?|\.\d+)(pt|px|r?em|%)")
_BOLD = re.compile(r"\b(?:bold|bolder|[6-9]00)(?!\S)")
_SLANTED = re.compile("italic|oblique")
_FONT_NUMBER = re.compile(r"([+-]?)(\d)")
_TAG_DEFAULTS = {
    **dict.fromkeys(("b", "strong"), ("", "bold", "")),
    **dict.fromkeys(("i", "em"), ("", "", "italic")),
    "big": ("larger", "", ""),
    "small": ("smaller", "", ""),
}


class CssFont(NamedTuple):
    size: float = _MEDIUM
    bold: bool = False
    italic: bool = False


def element_font(node: LexborNode, tag: str, style: dict[str, str], outer: CssFont) -> CssFont:
    if tag in _TAG_DEFAULTS:
        outer = _changed(outer, *_TAG_DEFAULTS[tag])
    elif tag == "font" and (number := _FONT_NUMBER.fullmatch(attribute(node, "size"))):
        step = int(number[0]) + (_KEYWORDS.index("medium") + 1 if number[1] else 0)
        outer = _changed(outer, _KEYWORDS[min(max(step, 1), len(_KEYWORDS)) - 1], "", "")
    if not style:
        return outer
    whole = style.get("font", "")
    return _changed(
        outer, style.get("font-size", whole), style.get("font-weight", whole), style.get("font-style", whole)
    )


@lru_cache(maxsize=1024)
def _changed(outer: CssFont, size: str, weight: str, slant: str) -> CssFont:
    return CssFont(
        round(_size(size, outer.size), 1),
        outer.bold if weight in ("", "inherit") else bool(_BOLD.search(weight)),
        outer.italic if slant in ("", "inherit") else bool(_SLANTED.search(slant)),
    )


def _size(stated: str, outer: float) -> float:
    if length := _LENGTH.search(stated):
        return float(length[1]) * (_UNITS | {"em": outer, "%": outer / 100})[length[2]]
    return (_KEYWORD_SIZES | {"larger": outer * _STEP, "smaller": outer / _STEP}).get(stated, outer)
