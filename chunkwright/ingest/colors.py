"""Colours, and whether text of one can be seen against another.

A colour of None cannot be told: a picture, a gradient, something translucent. Text is never hidden by it.
"""

import re
from colorsys import hls_to_rgb, rgb_to_hls

Rgb = tuple[int, ...]
BLACK: Rgb = (0, 0, 0)
WHITE: Rgb = (255, 255, 255)

# Of 255, in every channel. White on the lightest grey of Office's palette is 13 apart, and on the next, 38.
_INDISTINCT = 19
# Body text is often a dark grey, which a black mark hides as well as it hides black.
_LIGHTEST_BLACK = 0x40
_HEX = re.compile(r"(?:[0-9a-fA-F]{2})?([0-9a-fA-F]{6})")


def are_alike(one: Rgb, other: Rgb, tolerance: int) -> bool:
    """In every channel. A clear colour has no channels, and is like any."""
    return all(abs(a - b) <= tolerance for a, b in zip(one, other, strict=False))


def is_invisible(ink: Rgb | None, background: Rgb | None) -> bool:
    if ink is None or background is None:
        return False
    return are_alike(ink, background, _INDISTINCT) or max(*ink, *background) <= _LIGHTEST_BLACK


def automatic_text_color(background: Rgb | None) -> Rgb:
    """Word and LibreOffice turn text of no stated colour white on a dark ground."""
    return WHITE if background and sum(background) < sum(WHITE) / 2 else BLACK


def from_hex(text: str | None) -> Rgb | None:
    """Workbooks put an opacity first, which Excel ignores."""
    return tuple(bytes.fromhex(found[1])) if (found := _HEX.fullmatch(text or "")) else None


def with_lightness(color: Rgb, scale: float, offset: float = 0) -> Rgb:
    hue, light, saturation = rgb_to_hls(*(channel / 255 for channel in color))
    light = min(1, max(0, light * scale + offset))
    return tuple(round(channel * 255) for channel in hls_to_rgb(hue, light, saturation))


def tinted(color: Rgb | None, tint: float) -> Rgb | None:
    """From -1, which is black, to 1, which is white."""
    return color and with_lightness(color, 1 - abs(tint), max(tint, 0))
