"""Comparing many rectangles with many, in arrays."""

from collections.abc import Sequence

import numpy as np

from chunkwright.ingest.pdf.glyphs import Flags, Floats, Indexes
from chunkwright.layout.geometry import Bounded, Rect

_FEW_PAIRS = 200_000
_CELLS = 256  # along a side of the page


def as_array(items: Sequence[Bounded]) -> Floats:
    return np.array([(item.x0, item.top, item.x1, item.bottom) for item in items], float).reshape(-1, 4)


def around(points: Sequence[tuple[float, float]]) -> Rect:
    xs, ys = zip(*points, strict=True)
    return Rect(min(xs), min(ys), max(xs), max(ys))


def within(box: Rect, clip: Rect) -> Rect:
    """Inside out where they do not meet."""
    return Rect(
        max(box.x0, clip.x0), max(box.top, clip.top), min(box.x1, clip.x1), min(box.bottom, clip.bottom)
    )


def cores(boxes: Floats, share: float) -> Floats:
    """Each box shrunk about its middle to that share of its width and height."""
    margin = (boxes[:, 2:] - boxes[:, :2]) * (1 - share) / 2
    return np.hstack([boxes[:, :2] + margin, boxes[:, 2:] - margin])


def holding(outer: Floats, inner: Floats) -> Flags:
    """A row for each outer box, and a column for each inner one."""
    x0, top, x1, bottom = outer.T[:, :, None]
    held: Flags = (x0 <= inner[:, 0]) & (top <= inner[:, 1]) & (x1 >= inner[:, 2]) & (bottom >= inner[:, 3])
    return held


def meeting(boxes: Floats, others: Floats) -> Flags:
    """Each with its counterpart. A box that is inside out meets nothing."""
    across = np.maximum(boxes[..., 0], others[..., 0]) <= np.minimum(boxes[..., 2], others[..., 2])
    met: Flags = across & (
        np.maximum(boxes[..., 1], others[..., 1]) <= np.minimum(boxes[..., 3], others[..., 3])
    )
    return met


def touching_any(boxes: Floats, others: Floats, page: Rect) -> Flags:
    """Where there are many, to within a cell of a fine grid, which keeps the work linear."""
    if len(boxes) * len(others) <= _FEW_PAIRS:
        return np.asarray(meeting(boxes[:, None], others[None]).any(axis=1))
    scale = _CELLS / np.maximum(1, [page.x1, page.bottom] * 2)

    def cells(of: Floats) -> list[Indexes]:
        return list((np.clip(of * scale, 0, _CELLS - 1).astype(np.intp) + np.array([0, 0, 1, 1])).T)

    x0, top, x1, bottom = cells(others)
    corners = np.zeros((_CELLS + 1, _CELLS + 1), np.int32)
    for rows, columns, sign in ((top, x0, 1), (top, x1, -1), (bottom, x0, -1), (bottom, x1, 1)):
        np.add.at(corners, (rows, columns), sign)
    sums = np.pad((corners.cumsum(0).cumsum(1) > 0).cumsum(0).cumsum(1), (1, 0))
    x0, top, x1, bottom = cells(boxes)
    touched: Flags = sums[bottom, x1] - sums[top, x1] - sums[bottom, x0] + sums[top, x0] > 0
    return touched
