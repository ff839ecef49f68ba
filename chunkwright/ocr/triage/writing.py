"""Writing that is not text, found unread: rows of ink in a picture, and letters drawn as shapes."""

from collections.abc import Sequence
from itertools import chain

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

SHORTEST, TALLEST = 2.0, 30.0  # points
WIDEST_GAP = 1.2  # of a shape's size
SHORTEST_LINE = 20  # shapes
FEWEST_FORMS = 10  # different widths and heights in a line; marks and dashes have one or two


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


def outlined_letters(curves: Sequence[Rect]) -> int:
    """How many shapes follow one another along a line, as letters do and a chart's marks do not."""
    if len(curves) < SHORTEST_LINE:
        return 0
    boxes = np.fromiter(chain.from_iterable(curves), float, 4 * len(curves)).reshape(-1, 4)
    sizes = boxes[:, 2:] - boxes[:, :2]
    small = (sizes.max(axis=1) > SHORTEST) & (sizes.max(axis=1) < TALLEST)
    boxes, sizes = boxes[small], sizes[small]
    reach = WIDEST_GAP * np.maximum(sizes[1:], sizes[:-1]).max(axis=1, initial=0)
    gaps = np.maximum(boxes[1:, :2] - boxes[:-1, 2:], boxes[:-1, :2] - boxes[1:, 2:])
    ends = np.concatenate([[0], np.flatnonzero(gaps.max(axis=1, initial=0) > reach) + 1, [len(boxes)]])
    letters = 0
    for at in np.flatnonzero(np.diff(ends) >= SHORTEST_LINE).tolist():
        line, forms = boxes[ends[at] : ends[at + 1]], sizes[ends[at] : ends[at + 1]]
        thickness, length = sorted(line[:, 2:].max(axis=0) - line[:, :2].min(axis=0))
        is_straight = thickness < 2 * forms.max() and length > FEWEST_FORMS / 2 * thickness
        if is_straight and len(set(map(tuple, forms.round(1).tolist()))) >= FEWEST_FORMS:
            letters += len(line)
    return letters
