"""Colours, as 0xRRGGBB."""

from chunkwright.ingest.colors import are_alike

INDISTINCT = 6  # of 255 in every channel


def channels(color: int) -> tuple[int, int, int]:
    return color >> 16, color >> 8 & 0xFF, color & 0xFF


def look_alike(one: int, other: int) -> bool:
    return are_alike(channels(one), channels(other), INDISTINCT)


def lightness(color: int) -> float:
    red, green, blue = channels(color)
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255
