"""How a photographed page is keystoned and bent, from the slopes of its rows and columns, tile by tile."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import NDArray

from chunkwright.ocr.engine import Pixels

Floats = NDArray[np.floating]
Points = NDArray[np.complex128]  # from the picture's centre, in its longer sides

EDGE = 30  # grey levels between pixels two apart
MOST_POINTS, FEWEST_POINTS = 40_000, 25  # on a page, and in a tile
TILE = 160, 64  # pixels, along its lines and across them
# The steepest slope that is tried, the step, and the length of a tile of columns. Later rounds refine.
ROUNDS = (0.45, 0.03, 160), (0.08, 0.008, 400), (0.04, 0.004, 800)
PEAK = 1.5  # times as sharp as at the usual slope
FEWEST_TILES, IN_ROWS = 8, 0.4  # and the share of those with ink
DEGREES = 4, 2  # of a bend's slope, along the lines and across them
# What it costs to leave a term at 0, against one tile. It settles what a sparse page leaves open.
STIFF_KEYSTONE, STIFF_BEND = 0.01, 0.00001
STRAY = 0.01  # a slope; a tile that is further off counts less
FLAT = 0.007  # the spread of a flat page's slopes
SURELY = 5.0  # standard errors


class Edges(NamedTuple):
    """Those that run along the real axis. For the others, the axes are swapped."""

    places: Points
    strengths: Floats


class Slopes(NamedTuple):
    places: Points
    slopes: Floats
    weights: Floats
    inked: int = 0  # the tiles that were tried


class Warp(NamedTuple):
    keystone: Floats = np.eye(3)  # from the page to the picture
    bend: Floats = np.zeros((1, 1))  # a polynomial: how far a row lies below its place
    measured: tuple[complex, complex] = (0j, 0j)  # corners; a polynomial is wild beyond them
    sideways: bool = False  # it is that of the picture with its axes swapped

    def to_page(self, points: Points) -> Points:
        bent = _projected(np.linalg.inv(self.keystone), points)
        return bent - 1j * self._sag(bent)

    def to_picture(self, points: Points) -> Points:
        bent = points
        for _ in range(8):
            bent = points + 1j * self._sag(bent)
        return _projected(self.keystone, bent)

    def _sag(self, points: Points) -> Floats:
        low, high = self.measured
        x, y = points.real.clip(low.real, high.real), points.imag.clip(low.imag, high.imag)
        slope = polynomial.polyval2d(x, y, polynomial.polyder(self.bend))
        return np.asarray(polynomial.polyval2d(x, y, self.bend) + slope * (points.real - x))


def swapped(points: Points) -> Points:
    return 1j * points.conj()


class Grain:
    """The way that a page's ink runs."""

    def __init__(self, grey: Pixels) -> None:
        self._side = max(grey.shape)
        self._edges = [_edges(grey), _edges(grey.T)]
        self._found = [self._slopes(edges, *ROUNDS[0][:2], TILE[0]) for edges in self._edges]

    @property
    def is_warped(self) -> bool:
        return any(map(_varies, self._found))

    def warp(self) -> Warp | None:
        """The better of two, since rows may run across or down. None where most of the ink is in no rows."""
        share, warp = max(map(self._levelling, (False, True)), key=lambda tried: tried[0])
        return warp if share > IN_ROWS else None

    def _levelling(self, sideways: bool) -> tuple[float, Warp]:
        """With the share of the tiles that it levels."""
        way = -1 if sideways else 1
        if len(self._found[sideways].slopes) < FEWEST_TILES:
            return 0.0, Warp()
        warp, (along, across) = _fitted(*self._found[::way]), self._edges[::way]
        for steepest, step, length in ROUNDS[1:]:
            rows = self._slopes(along._replace(places=warp.to_page(along.places)), steepest, step, TILE[0])
            upright = across._replace(places=swapped(warp.to_page(swapped(across.places))))
            columns = self._slopes(upright, steepest, step, length)
            if len(rows.slopes) >= FEWEST_TILES:
                warp = _fitted(
                    _carried(rows, warp.to_picture),
                    _carried(columns, lambda points: swapped(warp.to_picture(swapped(points)))),  # noqa: B023
                )
        level = self._slopes(along._replace(places=warp.to_page(along.places)), *ROUNDS[0][:2], TILE[0])
        return float(np.sum(np.abs(level.slopes) < 2 * STRAY)) / max(1, level.inked), warp._replace(
            sideways=sideways
        )

    def _slopes(self, edges: Edges, steepest: float, step: float, length: int) -> Slopes:
        """In each tile, the one along which its edges pile up most sharply."""
        x, y = edges.places.real * self._side, edges.places.imag * self._side
        _, tiles, counts = np.unique(
            x // length * 4096 + y // TILE[1], return_inverse=True, return_counts=True
        )
        if len(counts) < FEWEST_TILES:
            return Slopes(np.zeros(0, complex), np.zeros(0), np.zeros(0))
        tried, bins = np.arange(-steepest, steepest + step / 2, step), TILE[1] + int(steepest * length)
        x, y = (x % length - length / 2) / 2, (y % TILE[1] + bins - TILE[1] / 2) / 2 + tiles * bins
        piles = (np.bincount((y - s * x).astype(np.intp), edges.strengths, bins * len(counts)) for s in tried)
        sharpness = np.array([np.square(each).reshape(-1, bins).sum(axis=1) for each in piles]) + 1
        best, each = sharpness.argmax(axis=0), np.arange(len(counts))
        peaks = sharpness[best, each] / np.percentile(sharpness, 25, axis=0)
        top = np.maximum(sharpness - (0.8 * sharpness[best, each]), 0)
        places = np.bincount(tiles, edges.places.real) + 1j * np.bincount(tiles, edges.places.imag)
        clear = (counts >= FEWEST_POINTS) & (peaks > PEAK) & (best > 0) & (best < len(tried) - 1)
        slopes, inked = tried @ top / top.sum(axis=0), int(np.sum(counts >= FEWEST_POINTS))
        return Slopes((places / counts)[clear], slopes[clear], np.log(peaks[clear]), inked)


def _edges(grey: Pixels) -> Edges:
    change = grey[2::2, ::2].astype(np.int16) - grey[:-2:2, ::2]
    rows, columns = np.nonzero(np.abs(change) > EDGE)
    chance = np.random.default_rng(0)
    chosen = chance.choice(len(rows), min(len(rows), MOST_POINTS), replace=False)
    rows, columns = rows[chosen], columns[chosen]
    # Off the grid of pixels, which would favour a slope of 0.
    places = 2 * (columns + 1j * (rows + chance.random(len(rows)))) - complex(*grey.shape[::-1]) / 2
    return Edges(places / max(grey.shape), change[rows, columns].astype(float))


def _varies(found: Slopes) -> bool:
    if len(found.slopes) < 4 * FEWEST_TILES:  # a few lines vary by chance
        return False
    terms = polynomial.polyvander2d(found.places.real, found.places.imag, (1, 1))
    fit = terms @ _solved(terms, found, STIFF_BEND)
    error = np.percentile(np.abs(found.slopes - fit), 80) * (len(terms[0]) / len(fit)) ** 0.5
    return bool(fit.std() > max(FLAT, SURELY * error))


def _fitted(rows: Slopes, columns: Slopes) -> Warp:
    """Rows meet in one point and columns in another. What slope is then left in the rows is the bend."""
    rise, narrowing = _vanishing_point(rows)
    lean, tapering = _vanishing_point(columns, -rise)
    keystone = np.array([[1, lean, 0], [rise, 1, 0], [narrowing, tapering, 1]])
    left = _carried(rows, Warp(keystone).to_page)
    x, y = left.places.real, left.places.imag
    slope = _solved(polynomial.polyvander2d(x, y, DEGREES), left, STIFF_BEND).reshape(DEGREES[0] + 1, -1)
    return Warp(keystone, polynomial.polyint(slope), (complex(x.min(), y.min()), complex(x.max(), y.max())))


def _vanishing_point(found: Slopes, expected: float = 0.0) -> tuple[float, float]:
    """The slope at the centre, and how fast the lines close."""
    if not len(found.slopes):
        return expected, 0.0
    terms = np.column_stack(
        [np.ones(len(found.slopes)), found.slopes * found.places.real - found.places.imag]
    )
    slope, closing = _solved(terms, found._replace(slopes=found.slopes - expected), STIFF_KEYSTONE)
    return expected + slope, closing


def _solved(terms: Floats, found: Slopes, stiffness: float) -> Floats:
    """Least squares, in which a chart's diagonals and italic stems count for less with each round."""
    off = found.slopes - np.median(found.slopes)
    for _ in range(12):
        weighed = terms.T * found.weights / (1 + (off / max(STRAY, 2 * np.median(np.abs(off)))) ** 2) ** 2
        solution = np.linalg.solve(weighed @ terms + stiffness * np.eye(len(weighed)), weighed @ found.slopes)
        off = found.slopes - terms @ solution
    return np.asarray(solution)


def _carried(found: Slopes, move: Callable[[Points], Points]) -> Slopes:
    places = move(found.places)
    ways = move(found.places + 1e-3 * (1 + 1j * found.slopes)) - places
    return Slopes(places, ways.imag / ways.real, found.weights)


def _projected(matrix: Floats, points: Points) -> Points:
    x, y, depth = (row[0] * points.real + row[1] * points.imag + row[2] for row in matrix)
    return np.asarray((x + 1j * y) / np.maximum(depth, 0.3))  # far enough from the horizon
