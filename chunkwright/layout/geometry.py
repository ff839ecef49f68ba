"""Rectangles, in points from the top left."""

import cmath
import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar


class Bounded(Protocol):
    @property
    def x0(self) -> float: ...
    @property
    def top(self) -> float: ...
    @property
    def x1(self) -> float: ...
    @property
    def bottom(self) -> float: ...


P = TypeVar("P", bound=Bounded)


class Rect(NamedTuple):
    x0: float
    top: float
    x1: float
    bottom: float


# Where the nodes of an even, square grid over a page lie in its photograph, in shares of that one's sides.
Mesh = tuple[tuple[complex, ...], ...]


def width(item: Bounded) -> float:
    return item.x1 - item.x0


def height(item: Bounded) -> float:
    return item.bottom - item.top


def area(item: Bounded) -> float:
    return (item.x1 - item.x0) * (item.bottom - item.top)


def hull(items: Sequence[Bounded]) -> Rect:
    first = items[0]
    x0, top, x1, bottom = first.x0, first.top, first.x1, first.bottom
    for item in items:  # three times as fast as min and max
        x0 = item.x0 if item.x0 < x0 else x0
        top = item.top if item.top < top else top
        x1 = item.x1 if item.x1 > x1 else x1
        bottom = item.bottom if item.bottom > bottom else bottom
    return Rect(x0, top, x1, bottom)


def grown(item: Bounded, across: float, down: float) -> Rect:
    return Rect(item.x0 - across, item.top - down, item.x1 + across, item.bottom + down)


def x_overlap(a: Bounded, b: Bounded) -> float:
    """Negative where there is a gap."""
    return (a.x1 if a.x1 < b.x1 else b.x1) - (a.x0 if a.x0 > b.x0 else b.x0)


def y_overlap(a: Bounded, b: Bounded) -> float:
    return (a.bottom if a.bottom < b.bottom else b.bottom) - (a.top if a.top > b.top else b.top)


def touches(a: Bounded, b: Bounded) -> bool:
    return a.x0 <= b.x1 and b.x0 <= a.x1 and a.top <= b.bottom and b.top <= a.bottom


def shared_area(a: Bounded, b: Bounded) -> float:
    return x_overlap(a, b) * y_overlap(a, b) if touches(a, b) else 0.0


def holds_centre(outer: Bounded, inner: Bounded) -> bool:
    return (
        outer.top <= (inner.top + inner.bottom) / 2 <= outer.bottom
        and outer.x0 <= (inner.x0 + inner.x1) / 2 <= outer.x1
    )


def turned(item: Bounded, turns: int, page_width: float, page_height: float) -> Rect:
    """Where the item lies once its page is turned clockwise by that many quarters."""
    match turns % 4:
        case 1:
            return Rect(page_height - item.bottom, item.x0, page_height - item.top, item.x1)
        case 2:
            return Rect(
                page_width - item.x1, page_height - item.bottom, page_width - item.x0, page_height - item.top
            )
        case 3:
            return Rect(item.top, page_width - item.x1, item.bottom, page_width - item.x0)
    return Rect(item.x0, item.top, item.x1, item.bottom)


def mirrored(item: Bounded, page_width: float) -> Rect:
    return Rect(page_width - item.x1, item.top, page_width - item.x0, item.bottom)


def tilted(item: Bounded, degrees: float, page_width: float, page_height: float) -> Rect:
    """What holds the item once its page is turned clockwise about its centre, within that page."""
    centre, turn = complex(page_width, page_height) / 2, cmath.rect(1, math.radians(degrees))
    corners = [
        (complex(x, y) - centre) * turn + centre for x in (item.x0, item.x1) for y in (item.top, item.bottom)
    ]
    xs = [min(max(corner.real, 0), page_width) for corner in corners]
    ys = [min(max(corner.imag, 0), page_height) for corner in corners]
    return Rect(min(xs), min(ys), max(xs), max(ys))


def meshed(item: Bounded, mesh: Mesh, page_width: float, page_height: float) -> Rect:
    """What holds the item in the photograph that its page was flattened from, within that photograph."""
    last, shares = len(mesh) - 1, (0, 0.25, 0.5, 0.75, 1)

    def shown(x: float, y: float) -> complex:
        across, down = last * x / page_width, last * y / page_height
        column, row = (min(max(int(each), 0), last - 1) for each in (across, down))
        above, below = (
            r[column] + (across - column) * (r[column + 1] - r[column]) for r in mesh[row : row + 2]
        )
        return above + (down - row) * (below - above)

    points = [shown(item.x0 + share * width(item), y) for share in shares for y in (item.top, item.bottom)]
    xs = [min(max(point.real, 0), 1) * page_width for point in points]
    ys = [min(max(point.imag, 0), 1) * page_height for point in points]
    return Rect(min(xs), min(ys), max(xs), max(ys))


def merged_intervals(intervals: Iterable[tuple[float, float]], gap: float = 0) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for start, end in sorted(intervals):
        if not merged or start > merged[-1][1] + gap:
            merged.append((start, end))
        elif end > merged[-1][1]:
            merged[-1] = (merged[-1][0], end)
    return merged


class ByHeight(Generic[P]):
    """Finds the items whose middles lie in a band of the page, without looking at the rest."""

    def __init__(self, items: Iterable[P]) -> None:
        self.items = sorted(items, key=lambda item: item.top + item.bottom)
        self._middles = [(item.top + item.bottom) / 2 for item in self.items]

    def between(self, top: float, bottom: float) -> list[P]:
        return self.items[bisect_left(self._middles, top) : bisect_right(self._middles, bottom)]

    def inside(self, region: Bounded) -> list[P]:
        left, right = 2 * region.x0, 2 * region.x1
        return [
            item for item in self.between(region.top, region.bottom) if left <= item.x0 + item.x1 <= right
        ]


def cluster(items: Sequence[P], reach: float) -> list[list[P]]:
    """Groups whose hulls come within `reach` of each other. Only open groups are compared."""
    groups = [([item.x0, item.top, item.x1, item.bottom], [item]) for item in items]
    while True:
        merged = _sweep(groups, reach)
        if len(merged) == len(groups):
            return [members for _, members in merged]
        groups = merged


def _sweep(groups: list[tuple[list[float], list[P]]], reach: float) -> list[tuple[list[float], list[P]]]:
    merged: list[tuple[list[float], list[P]]] = []
    open_groups: list[tuple[list[float], list[P]]] = []
    for group in sorted(groups, key=lambda group: group[0][1]):
        x0, top, x1, bottom = group[0]
        for box, members in open_groups:
            if x0 - reach <= box[2] and box[0] <= x1 + reach and top - reach <= box[3]:
                box[0], box[2], box[3] = min(box[0], x0), max(box[2], x1), max(box[3], bottom)
                members += group[1]
                break
        else:
            open_groups = [other for other in open_groups if other[0][3] >= top - reach]
            open_groups.append(group)
            merged.append(group)
    return merged
