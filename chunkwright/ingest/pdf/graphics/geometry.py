"""Rectangles in arrays, compared many with many, and PDF's affine matrices."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunkwright.layout.geometry import Bounded, Rect

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indexes = NDArray[np.intp]

_EDGES = attrgetter("x0", "top", "x1", "bottom")
_FEW_PAIRS = 200_000
_CELLS = 256  # along a side of the page


def as_array(items: Sequence[Bounded]) -> Floats:
    return np.fromiter(chain.from_iterable(map(_EDGES, items)), float, 4 * len(items)).reshape(-1, 4)


def around(points: Sequence[tuple[float, float]]) -> Rect:
    x0, top = x1, bottom = points[0]
    for x, y in points:  # several times quicker than min and max, for the few points of a shape
        if x < x0:
            x0 = x
        elif x > x1:
            x1 = x
        if y < top:
            top = y
        elif y > bottom:
            bottom = y
    return Rect(x0, top, x1, bottom)


def within(box: Rect, clip: Rect) -> Rect:
    """Inside out where they do not meet."""
    if clip[0] <= box[0] and clip[1] <= box[1] and box[2] <= clip[2] and box[3] <= clip[3]:
        return box
    return Rect(
        max(box.x0, clip.x0), max(box.top, clip.top), min(box.x1, clip.x1), min(box.bottom, clip.bottom)
    )


def ranges(starts: Indexes, lengths: Indexes) -> Indexes:
    """The numbers of all those ranges, one range after another."""
    numbers: Indexes = np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
    return numbers


def batches(sizes: Indexes, most: int) -> list[Indexes]:
    """The numbers of those things, in groups whose sizes add up to about that much."""
    numbers = np.arange(len(sizes))
    if sizes.sum() < most:
        return [numbers]
    return np.split(numbers, np.flatnonzero(np.diff(sizes.cumsum() // most)) + 1)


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


class Matrix(NamedTuple):
    a: float
    b: float
    c: float
    d: float
    e: float
    f: float

    def then(self, other: "Matrix") -> "Matrix":
        a, b, c, d, e, f = self
        p, q, r, s, t, u = other
        return Matrix(
            a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s, e * p + f * r + t, e * q + f * s + u
        )

    def bounds(self, x0: float, y0: float, x1: float, y1: float) -> Rect:
        a, b, c, d, e, f = self
        if b == 0 == c and a > 0 > d:
            return Rect(a * x0 + e, d * y1 + f, a * x1 + e, d * y0 + f)
        return around([(a * x + c * y + e, b * x + d * y + f) for x in (x0, x1) for y in (y0, y1)])

    def all_bounds(self, corners: Floats) -> Floats:
        """Each row is two opposite corners."""
        a, b, c, d, e, f = self
        x0, y0, x1, y1 = corners.T
        across, down = (a * x0, a * x1, c * y0, c * y1), (b * x0, b * x1, d * y0, d * y1)
        edges = np.empty((4, len(corners)))
        for row, (terms, shift) in enumerate(((across, e), (down, f))):
            edges[row] = np.minimum(*terms[:2]) + np.minimum(*terms[2:]) + shift
            edges[row + 2] = np.maximum(*terms[:2]) + np.maximum(*terms[2:]) + shift
        return edges.T


def display_matrix(
    left: float, bottom: float, right: float, top: float, rotation: int, unit: float
) -> Matrix:
    """From PDF's space to points from the top left of the cropped, rotated page."""
    return {
        0: Matrix(1, 0, 0, -1, -left, top),
        90: Matrix(0, 1, 1, 0, -bottom, -left),
        180: Matrix(-1, 0, 0, 1, right, -bottom),
        270: Matrix(0, -1, -1, 0, top, right),
    }[rotation].then(Matrix(unit, 0, 0, unit, 0, 0))
