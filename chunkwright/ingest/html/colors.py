"""Text that cannot be seen for its colour or its size."""

import re
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from chunkwright.ingest.colors import BLACK, WHITE, Rgb, are_alike
from chunkwright.ingest.html.styles import PARTLY, ZERO

_CLEAR: Rgb = ()
_ALIKE = 12  # of 255, in every channel
_NO_ALPHA = re.compile(
    r"transparent|none|(?:rgb|hsl)a?\((?:[^,]*,){3}\s*0?\.?0*\s*\)|.*/\s*0%?\s*\)|#\w{6}00"
)
_NO_SIZE = re.compile(rf"{ZERO.pattern}|1p[xt]")
_RELATIVE_SIZE = re.compile(r"[\d.]+(?:em|%)|inherit|smaller|larger")
_PAINTING_ATTRIBUTES = frozenset(("color", "text", "bgcolor", "background", "size"))
# Without a class or an id, a linked sheet is unlikely to paint these.
_RUNNING_TEXT = ("p", "span", "font", "b", "i", "u", "em", "strong", "tbody", "tr", "td")
_OWN_COLORS = ("a", "button", "mark")  # from the browser's sheet


class TextColors(NamedTuple):
    """None is a colour that is not known, as over a picture or where a linked sheet may set it."""

    ink: Rgb | None = None
    background: Rgb | None = None
    has_size: bool = True
    is_visible: bool = True

    @property
    def is_unseen(self) -> bool:
        is_drawn = self.has_size and self.is_visible
        if not is_drawn or self.ink is None or self.background is None or self is BLACK_ON_WHITE:
            return not is_drawn
        return are_alike(self.ink, self.background, _ALIKE)


_UNKNOWN = TextColors()
BLACK_ON_WHITE = TextColors(BLACK, WHITE)


def text_colors(
    node: LexborNode, style: dict[str, str], outer: TextColors, knows_all_rules: bool
) -> TextColors:
    attributes = node.attributes
    if not knows_all_rules and (node.tag not in _RUNNING_TEXT or "class" in attributes or "id" in attributes):
        outer = _UNKNOWN if outer.is_visible else TextColors(is_visible=False)
    if not style and node.tag not in _OWN_COLORS and _PAINTING_ATTRIBUTES.isdisjoint(attributes):
        return outer
    ink, background, has_size, is_visible = outer
    if stated := style.get("color") or attributes.get("color") or attributes.get("text"):
        ink = outer.ink if stated == "inherit" else _color(stated)
    elif node.tag in _OWN_COLORS:
        ink = None
    if style.get("position") in ("absolute", "fixed") or node.tag in ("button", "mark"):
        background = None
    if stated := style.get("background") or attributes.get("bgcolor"):
        color = ink if stated == "currentcolor" else _color(stated)
        background = background if color == _CLEAR else color
    if "background-image" in style or "background" in attributes:
        background = None
    if style.get("text-shadow", "none") != "none":
        ink = None
    if size := style.get("font-size"):
        has_size = not _NO_SIZE.fullmatch(size) and (has_size or not _RELATIVE_SIZE.fullmatch(size))
    is_visible = {PARTLY: False, "visible": True}.get(style.get("visibility", ""), is_visible)
    return TextColors(ink, background, has_size or "font" in style or "size" in attributes, is_visible)


@lru_cache(maxsize=1024)
def _color(stated: str) -> Rgb | None:
    from PIL.ImageColor import getrgb  # a page without colours should not wait for it

    stated = stated.strip().lower()
    if _NO_ALPHA.fullmatch(stated):
        return _CLEAR
    stated = re.sub(r"^rgba?\(\s*(\d+)[\s,]+(\d+)[\s,]+(\d+)\s*(?:[,/]\s*1\s*)?\)", r"rgb(\1,\2,\3)", stated)
    try:
        color = getrgb(re.sub(r"^(?=[\da-f]{6}$)", "#", stated).replace("windowtext", "black"))
    except ValueError:
        return None
    return color[:3] if color[3:] in ((), (255,)) else None
