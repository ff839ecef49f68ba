"""A page's paths and images, as the rules, fills, curves and pictures that a person sees."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from chunkwright.ingest.pdf.graphics.geometry import around, within
from chunkwright.layout.content import WHITE, Fill
from chunkwright.layout.geometry import Rect, area, grown, hull, touches

# In points.
THICKEST_RULE = 3.2
STRAIGHT = 0.6
WIDEST_CORNER = 24.0
STRAIGHT_SHARE = 0.5  # of the outline of a rounded frame
MOST_PANELS = 200  # so that a page of many shapes and many words is not quadratic
RECENT_GROUNDS = 50  # white is looked for on this many, so that it stays linear

Point = tuple[float, float]

# In points.
LONGEST_DASH = 8.0
WIDEST_DASH_GAP = 4.5
SEAM = 0.5
FEWEST_DASHES = 5


class Panel(NamedTuple):
    """An opaque rectangle, which hides what was painted there before."""

    x0: float
    top: float
    x1: float
    bottom: float
    color: int
    depth: int


class Ink(NamedTuple):
    fill: int | None
    stroke: int | None
    opaque: bool
    clip: Rect
    depth: int


def is_thin(box: Rect) -> bool:
    return box.x1 - box.x0 <= THICKEST_RULE or box.bottom - box.top <= THICKEST_RULE


def rule_color(fill: int | None, stroke: int | None) -> int | None:
    return fill if fill is not None and stroke in (None, WHITE) else stroke


def _clipped(box: Rect, clip: Rect) -> Rect | None:
    if (shown := within(box, clip)) is box:
        return box
    # Half of a stroke shows though its middle is just outside.
    x0, top, x1, bottom = shown
    if x0 > x1 + STRAIGHT or top > bottom + STRAIGHT:
        return None
    return Rect(x0, top, max(x0, x1), max(top, bottom))


@dataclass(slots=True)
class Drawing:
    rules: list[Rect] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    curves: list[Rect] = field(default_factory=list)
    images: list[Rect] = field(default_factory=list)
    strips: list[Rect] = field(default_factory=list)  # images as thin as a rule
    panels: list[Panel] = field(default_factory=list)
    grounds: list[Rect] = field(default_factory=list)  # gradients and whatever else white may show on
    _shaded: list[Rect] = field(default_factory=list)

    def largest_panels(self) -> list[Panel]:
        """In the order of painting."""
        if len(self.panels) <= MOST_PANELS:
            return self.panels
        return sorted(sorted(self.panels, key=area)[-MOST_PANELS:], key=lambda panel: panel.depth)

    def add_image(self, box: Rect, clip: Rect) -> None:
        box = within(box, clip)
        if box.x0 < box.x1 and box.top < box.bottom:
            (self.strips if is_thin(box) else self.images).append(box)

    def add_ground(self, box: Rect, clip: Rect) -> None:
        if shown := _clipped(box, clip):
            self.grounds.append(shown)

    def add_rule(self, box: Rect, color: int | None, clip: Rect) -> None:
        if (shown := _clipped(box, clip)) and self._shows(color, shown):
            self.rules.append(shown)

    def add_curve(self, box: Rect, ink: Ink) -> None:
        shown = _clipped(box, ink.clip)
        if shown and (self._shows(ink.fill, shown) or self._shows(ink.stroke, shown)):
            self.curves.append(shown)

    def add_outline(self, points: list[Point], bent: list[bool], ink: Ink) -> None:
        """One subpath. `bent` says of each point that a curve leads to it; empty where none does."""
        if len(points) < 2:
            return
        box = around(points)
        if is_thin(box):
            self.add_rule(box, rule_color(ink.fill, ink.stroke), ink.clip)
        elif any(bent):
            if _is_rounded_frame(points, bent, box):
                x0, top, x1, bottom = box
                self._add_square([(x0, top), (x1, top), (x1, bottom), (x0, bottom), (x0, top)], box, ink)
            else:
                self.add_curve(box, ink)
        elif any(abs(a[0] - b[0]) > STRAIGHT < abs(a[1] - b[1]) for a, b in pairwise(points)):
            self.add_curve(box, ink)
        else:
            self._add_square(points, box, ink)

    def _add_square(self, points: list[Point], box: Rect, ink: Ink) -> None:
        edge = ink.stroke
        if ink.fill is not None and 4 <= len(points) <= 6:
            self._add_fill(box, ink.fill, ink)
        elif edge is None and len(points) > 6:
            edge = ink.fill  # an outline of many corners that is filled is a frame, drawn as its two edges
            self.grounds.append(box)
        if edge is not None:
            for ends in pairwise(points):
                if ends[0] != ends[1]:
                    self.add_rule(around(ends), edge, ink.clip)

    def _add_fill(self, box: Rect, color: int, ink: Ink) -> None:
        shown = _clipped(box, ink.clip)
        if shown is None:
            return
        if is_thin(shown):
            if shown.x0 < shown.x1 and shown.top < shown.bottom:
                self.add_rule(shown, color, ink.clip)
            return
        self.fills.append(Fill(*shown, color))
        if color != WHITE:
            self._shaded.append(shown)
        if ink.opaque:
            self.panels.append(Panel(*shown, color, ink.depth))

    def _shows(self, color: int | None, box: Rect) -> bool:
        """White shows only on a ground, or as its edge."""
        if color != WHITE:
            return color is not None
        if len(self._shaded) > RECENT_GROUNDS:
            return True
        near = grown(box, STRAIGHT, STRAIGHT)
        grounds = (self._shaded, self.images, self.grounds, self.curves)
        return any(touches(ground, near) for kind in grounds for ground in kind[-RECENT_GROUNDS:])


def _is_rounded_frame(points: list[Point], bent: list[bool], box: Rect) -> bool:
    """Straight along all four sides of its box, and bent only at the corners."""
    sides = [0.0] * 4
    for (a, b), curved in zip(pairwise([*points, points[0]]), [*bent[1:], False], strict=True):
        across, down = abs(a[0] - b[0]), abs(a[1] - b[1])
        if curved:
            if max(across, down) > WIDEST_CORNER:
                return False
        elif min(across, down) > STRAIGHT:
            return False
        else:
            for side in (1, 3) if across > down else (0, 2):
                sides[side] += (across + down) * (abs(a[side % 2] - box[side]) <= STRAIGHT)
    return sum(sides) > STRAIGHT_SHARE * 2 * (box.x1 - box.x0 + box.bottom - box.top) and all(sides)


class JoinedTiles(NamedTuple):
    pictures: list[Rect]
    rules: list[Rect]


def joined_dashes(rules: list[Rect]) -> list[Rect]:
    short = [rule for rule in rules if rule.x1 - rule.x0 <= LONGEST_DASH >= rule.bottom - rule.top]
    if len(short) < FEWEST_DASHES:
        return rules
    lines = []
    used: set[Rect] = set()
    for axis in (0, 1):
        # Ticks stand across the line that they are set along.
        along = [dash for dash in short if _length(dash, axis) + SEAM >= _length(dash, 1 - axis)]
        for chain in chains(along, axis, WIDEST_DASH_GAP):
            if len(chain) >= FEWEST_DASHES and is_thin(line := hull(chain)):
                lines.append(line)
                used.update(chain)
    return [rule for rule in rules if rule not in used] + lines if lines else rules


def joined_tiles(images: list[Rect], strips: list[Rect]) -> JoinedTiles:
    """Strips are images as thin as a rule, which they are unless they add up to a picture."""
    pieces = images + strips
    while len(pieces) > 1:
        count = len(pieces)
        for axis in (1, 0):
            pieces = [hull(chain) for chain in chains(pieces, axis, SEAM)]
        if len(pieces) == count:
            break
    whole = set(pieces)
    # Those that were left alone keep their order of drawing.
    pictures = dict.fromkeys([image for image in images if image in whole] + pieces)
    return JoinedTiles(
        [piece for piece in pictures if not is_thin(piece)],
        joined_dashes([piece for piece in pieces if is_thin(piece)]),
    )


def _length(box: Rect, axis: int) -> float:
    return box[axis + 2] - box[axis]


def chains(boxes: list[Rect], axis: int, gap: float) -> list[list[Rect]]:
    """Boxes of one breadth that follow each other along the axis."""
    lanes: dict[tuple[int, int], list[Rect]] = defaultdict(list)
    for box in boxes:
        lanes[round(box[1 - axis] / SEAM), round(box[3 - axis] / SEAM)].append(box)
    found: list[list[Rect]] = []
    for lane in lanes.values():
        end = float("-inf")
        for box in sorted(lane, key=lambda box: box[axis]):
            if box[axis] > end + gap:
                found.append([])
            found[-1].append(box)
            end = max(end, box[axis + 2])
    return found
