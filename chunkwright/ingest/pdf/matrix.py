"""PDF's affine matrices."""

from typing import NamedTuple

import numpy as np

from chunkwright.ingest.pdf.glyphs import Floats
from chunkwright.layout.geometry import Rect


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
        xs = [a * x + c * y + e for x in (x0, x1) for y in (y0, y1)]
        ys = [b * x + d * y + f for x in (x0, x1) for y in (y0, y1)]
        return Rect(min(xs), min(ys), max(xs), max(ys))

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
