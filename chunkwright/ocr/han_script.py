"""Simplified or traditional? Either model converts the other's script, often as surely as it reads its own.

So the ink alone is asked: each character is matched against the shapes of all the everyday ones, which
`scripts.han_shapes` measures.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from chunkwright.ocr.engine import SIMPLIFIED, TRADITIONAL, Pixels

Floats = NDArray[np.float32]

SHAPES = Path(__file__).with_name("han_shapes.npz")
SIDE, CELL = 48, 6  # pixels, of a character and of the squares in which its edges are counted
DIRECTIONS = 8
STEP = 2  # pixels from one place that is tried to the next
SAMPLE = 80  # characters
# Cosines.
MATCH = 0.55
CLEAR = 0.02  # the lead of one script, summed over characters


def script_of(lines: Sequence[Pixels]) -> str | None:
    """None where the lines hold only characters that both scripts share, or no Chinese."""
    lead, count = 0.0, 0
    for line in sorted(lines, key=lambda line: -len(line[0]) / len(line)):
        likeness = _likeness(line[:, : SAMPLE * len(line)])
        best = likeness.max(axis=0)
        is_character = (best == ndimage.maximum_filter1d(best, SIDE // STEP)) & (best > MATCH)
        simplified, shared, traditional = likeness[:, is_character]
        lead += float((np.maximum(traditional, shared) - np.maximum(simplified, shared)).sum())
        if (count := count + len(shared)) >= SAMPLE:
            break
    return TRADITIONAL if lead > CLEAR else SIMPLIFIED if lead < -CLEAR else None


def edges_along(line: Pixels) -> Floats:
    """For a square at each step along the line, how much edge faces each way in each of its cells."""
    size = max(1, round(len(line[0]) * SIDE / len(line))), SIDE
    ink = 255 - np.asarray(Image.fromarray(line).resize(size, Image.Resampling.BILINEAR), np.float32)
    down, across = np.gradient(np.pad(ink, ((1, 1), (SIDE // 2, SIDE // 2))))
    ways = np.arange(DIRECTIONS, dtype=np.float32)[:, None, None]
    off = np.abs((np.arctan2(down, across) / np.float32(2 * np.pi) * DIRECTIONS - ways + 1) % DIRECTIONS - 1)
    edges = np.hypot(down, across) * np.maximum(0, 1 - off)
    rows = ndimage.gaussian_filter1d(edges, CELL / 2, axis=1, mode="constant")[:, CELL // 2 + 1 :: CELL]
    cells = np.sqrt(ndimage.gaussian_filter1d(rows, CELL / 2, mode="constant"))
    squares = sliding_window_view(cells, SIDE, axis=2)[:, :, ::STEP, CELL // 2 :: CELL]
    return unit_length(np.moveaxis(squares, 2, 0).reshape(squares.shape[2], -1))


def unit_length(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6), np.float32)


def _likeness(line: Pixels) -> Floats:
    """At each step, to the nearest character that is only simplified, is shared, and is only traditional."""
    centre, projection, *groups = _shapes()
    seen = unit_length((edges_along(line) - centre) @ projection)
    return np.array([(seen @ group.T).max(axis=1) for group in groups])


@cache
def _shapes() -> list[Floats]:
    with np.load(SHAPES) as saved:
        groups = (unit_length(saved[name]) for name in ("simplified", "shared", "traditional"))
        return [saved["centre"], saved["projection"].astype(np.float32), *groups]
