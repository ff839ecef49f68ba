"""Text that is drawn as shapes, told from a chart's marks by how letters stand in lines."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from chunkwright.layout.geometry import Rect

SHORTEST, TALLEST = 2.0, 30.0  # points
WIDEST_GAP = 1.2  # of a shape's size
SHORTEST_LINE = 20  # shapes
FEWEST_FORMS = 10  # different widths and heights in a line; marks and dashes have one or two


def outlined_letters(curves: Sequence[Rect]) -> int:
    """How many shapes are drawn one after another along a line, as letters and strokes are."""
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
