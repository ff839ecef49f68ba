"""Colours, as 0xRRGGBB."""

from collections.abc import Sequence

from chunkwright.ingest.colors import are_alike

INDISTINCT = 6  # of 255 in every channel


def channels(color: int) -> tuple[int, int, int]:
    return color >> 16, color >> 8 & 0xFF, color & 0xFF


def look_alike(one: int, other: int) -> bool:
    return are_alike(channels(one), channels(other), INDISTINCT)


def lightness(color: int) -> float:
    red, green, blue = channels(color)
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255


def from_components(values: Sequence[float]) -> int:
    """Grey, RGB or CMYK, each from 0 to 1."""
    if len(values) == 4:
        values = [(1 - ink) * (1 - values[3]) for ink in values[:3]]
    red, green, blue = (round(255 * min(1, max(0, value))) for value in ((list(values) or [0]) * 3)[:3])
    return red << 16 | green << 8 | blue
