"""Which way a page's lines run: text lies in rows, so its ink piles up most sharply along them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from chunkwright.ocr.engine import Pixels

STEEPEST = 10.0  # degrees
LEVEL = 0.08
FEWEST_POINTS, MOST_POINTS = 100, 20_000
NARROW_GAP = 30  # pixels at 100 dpi
SIDEWAYS = 1.5  # times as many gaps down the page as across it
EDGE = 40  # grey levels between pixels two apart


class EdgePoints(NamedTuple):
    across: NDArray[np.float32]
    down: NDArray[np.float32]


class Direction(NamedTuple):
    skew: float  # degrees anticlockwise by which to turn the picture
    sideways: bool  # its lines seem to run down


def direction_of(grey: Pixels) -> Direction:
    half = grey[::2, ::2].astype(np.int16)
    rows, columns = np.nonzero(np.abs(half[1:, 1:] - half[:-1, :-1]) > EDGE)
    if len(rows) < FEWEST_POINTS:
        return Direction(0.0, False)
    chosen = np.random.default_rng(0).permutation(len(rows))[:MOST_POINTS]
    edges = EdgePoints(columns[chosen].astype(np.float32), rows[chosen].astype(np.float32))
    best = 0.0
    for reach, step in ((STEEPEST, 0.4), (0.4, 0.04)):
        angles = sorted(best + np.arange(-reach, reach + step / 2, step), key=abs)
        best = float(max(angles, key=lambda angle: sum(map(_sharpness, _piles(edges, angle)))))
    across, down = map(_blank_share, _piles(edges, best))
    return Direction(best if abs(best) > LEVEL else 0.0, down > SIDEWAYS * across)


def _piles(edges: EdgePoints, degrees: float) -> list[NDArray[np.intp]]:
    """How many edges lie in each row, and in each column."""
    slope = np.float32(np.tan(np.radians(degrees)))
    places = (edges.down - slope * edges.across, edges.across + slope * edges.down)
    return [np.bincount((each - each.min() + 0.5).astype(np.intp), minlength=3) for each in places]


def _blank_share(piles: NDArray[np.intp]) -> float:
    """Of narrow gaps, such as lie between lines, among the rows that have ink near them."""
    around = ndimage.maximum_filter1d(piles, NARROW_GAP)
    gaps = piles < ndimage.minimum_filter1d(around, NARROW_GAP) / 4
    return float(gaps.sum() / max(1, (around > 0).sum()))


def _sharpness(piles: NDArray[np.intp]) -> float:
    return float(np.square(piles[2:] - piles[:-2]).sum())
