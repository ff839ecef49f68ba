"""Sorting a page's paths into rules, fills and curves. Both PDF readers end here."""

from dataclasses import dataclass, field
from itertools import pairwise

from chunkwright.layout.content import Fill
from chunkwright.layout.geometry import Rect

# In points.
THICKEST_RULE = 3.2
STRAIGHT = 0.6

Point = tuple[float, float]


def is_thin(box: Rect) -> bool:
    return box.x1 - box.x0 <= THICKEST_RULE or box.bottom - box.top <= THICKEST_RULE


@dataclass(slots=True)
class Drawing:
    rules: list[Rect] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    curves: list[Rect] = field(default_factory=list)
    images: list[Rect] = field(default_factory=list)

    def add_polyline(self, points: list[Point], fill: int | None, stroked: bool) -> None:
        if len(points) < 2:
            return
        xs, ys = zip(*points, strict=True)
        box = Rect(min(xs), min(ys), max(xs), max(ys))
        if is_thin(box):
            self.rules.append(box)
        elif any(abs(a[0] - b[0]) > STRAIGHT < abs(a[1] - b[1]) for a, b in pairwise(points)):
            self.curves.append(box)
        else:
            if fill is not None and 4 <= len(points) <= 6:
                self.fills.append(Fill(*box, fill))
            # An outline of many corners that is filled is a frame, drawn as its two edges.
            if stroked or len(points) > 6:
                self.rules += [
                    Rect(min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1]))
                    for a, b in pairwise(points)
                    if a != b
                ]
