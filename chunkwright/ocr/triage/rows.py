"""Lines of writing in a coarse picture of a page, found without reading them."""

import numpy as np
from numpy.typing import NDArray

from chunkwright.layout.geometry import Rect

LONGEST_SIDE = 800  # pixels, which every size here assumes
STRIP = 48  # narrow enough that a skewed line stays clear of the next
EDGE = 28  # grey levels between neighbours
FEWEST_EDGES = 3  # in a row of a strip; an upright rule has two
BUSY = 0.25  # of a line's pixels are edges
LINE_HEIGHTS = range(3, 22)
EVEN_GROUND = 12  # grey levels, by which the paper beside a line strays from its mean


def rows_of_ink(grey: NDArray[np.uint8]) -> list[Rect]:
    """Pieces of lines, each a strip long, in pixels. They run across the page or down it."""
    across = _level_rows(grey)
    down = [Rect(row.top, row.x0, row.bottom, row.x1) for row in _level_rows(grey.T)]
    return max(across, down, key=len)


def _level_rows(grey: NDArray[np.uint8]) -> list[Rect]:
    """A band that is busy with edges, between bands of bare paper. A photograph has no such rhythm."""
    count = grey.shape[1] // STRIP
    strips = grey[:, : count * STRIP].reshape(len(grey), count, STRIP).astype(np.int16)
    edges = (np.abs(np.diff(strips)) > EDGE).sum(axis=2)
    rows = []
    for strip in range(count):
        inked = np.concatenate([[False], edges[:, strip] >= FEWEST_EDGES, [False]])
        for top, bottom in np.flatnonzero(np.diff(inked)).reshape(-1, 2).tolist():
            if bottom - top in LINE_HEIGHTS and edges[top:bottom, strip].mean() > BUSY * STRIP:
                beside = strips[[max(top - 2, 0), top - 1, min(bottom + 1, len(grey) - 1)], strip]
                if beside.std(axis=1).min() < EVEN_GROUND:
                    rows.append(Rect(strip * STRIP, top, (strip + 1) * STRIP, bottom))
    return rows
