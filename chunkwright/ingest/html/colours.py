"""Text that cannot be seen for its colour or its size."""

import re
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from chunkwright.ingest.html.styles import ZERO

Colour = tuple[int, ...]

_CLEAR: Colour = ()
_ALIKE = 12  # of 255, in every channel
_NO_ALPHA = re.compile(
    r"transparent|none|(?:rgb|hsl)a?\((?:[^,]*,){3}\s*0?\.?0*\s*\)|.*/\s*0%?\s*\)|#\w{6}00"
)
_RELATIVE_SIZE = re.compile(r"[\d.]+(?:em|%)|inherit|smaller|larger")
_PAINTING_ATTRIBUTES = frozenset(("color", "text", "bgcolor", "background"))
# Without a class or an id, a linked sheet is unlikely to paint these.
_RUNNING_TEXT = ("p", "span", "font", "b", "i", "u", "em", "strong", "tbody", "tr", "td")
_OWN_COLOURS = ("a", "button", "mark")  # from the browser's sheet


class Paint(NamedTuple):
    """None is a colour that is not known, as over a picture or where a linked sheet may set it."""

    ink: Colour | None = None
    ground: Colour | None = None
    has_size: bool = True

    @property
    def is_unseen(self) -> bool:
        if not self.has_size or self.ink is None or self.ground is None or self is BLACK_ON_WHITE:
            return not self.has_size
        return all(abs(a - b) <= _ALIKE for a, b in zip(self.ink, self.ground, strict=False))


_UNKNOWN = Paint()
BLACK_ON_WHITE = Paint((0, 0, 0), (255, 255, 255))


def painted(node: LexborNode, style: dict[str, str], outer: Paint, knows_all_rules: bool) -> Paint:
    attributes = node.attributes
    if not knows_all_rules and (node.tag not in _RUNNING_TEXT or "class" in attributes or "id" in attributes):
        outer = _UNKNOWN
    if not style and node.tag not in _OWN_COLOURS and _PAINTING_ATTRIBUTES.isdisjoint(attributes):
        return outer
    ink, ground, has_size = outer
    if stated := style.get("color") or attributes.get("color") or attributes.get("text"):
        ink = outer.ink if stated == "inherit" else _colour(stated)
    elif node.tag in _OWN_COLOURS:
        ink = None
    if style.get("position") in ("absolute", "fixed") or node.tag in ("button", "mark"):
        ground = None
    if stated := style.get("background") or attributes.get("bgcolor"):
        colour = ink if stated == "currentcolor" else _colour(stated)
        ground = ground if colour == _CLEAR else colour
    if "background-image" in style or "background" in attributes:
        ground = None
    if style.get("text-shadow", "none") != "none":
        ink = None
    if size := style.get("font-size"):
        has_size = not ZERO.fullmatch(size) and (has_size or not _RELATIVE_SIZE.fullmatch(size))
    return Paint(ink, ground, has_size or "font" in style)


@lru_cache(maxsize=1024)
def _colour(stated: str) -> Colour | None:
    from PIL.ImageColor import getrgb  # a page without colours should not wait for it

    stated = stated.strip().lower()
    if _NO_ALPHA.fullmatch(stated):
        return _CLEAR
    stated = re.sub(r"^rgba?\(\s*(\d+)[\s,]+(\d+)[\s,]+(\d+)\s*(?:[,/]\s*1\s*)?\)", r"rgb(\1,\2,\3)", stated)
    try:
        colour = getrgb(re.sub(r"^(?=[\da-f]{6}$)", "#", stated).replace("windowtext", "black"))
    except ValueError:
        return None
    return colour[:3] if colour[3:] in ((), (255,)) else None
