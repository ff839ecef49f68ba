"""Rules and shading -> the edges that a reader sees."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from typing import NamedTuple, TypeVar

from chunkwright.layout.content import WHITE, Fill
from chunkwright.layout.geometry import Bounded, Rect, merged_intervals

# In points, because they come from how rules are drawn and not from the type.
SNAP = 2.5  # double rules and mitred corners lie this close
SHORTEST_EDGE = 5.0
SEAM = 0.4  # fills of one colour that lie closer show no edge between them
# More than this is a map or a plot, and only the longest could belong to a table.
MOST_EDGES = 1200
MOST_FILLS = 4000
_RECENT_FILLS = 40

Stroke = tuple[float, float, float]


class Edge(NamedTuple):
    """A horizontal edge lies at a height and runs across; a vertical one, the other way."""

    at: float
    start: float
    end: float
    shade: bool = False  # a change of colour, not a rule

    @property
    def length(self) -> float:
        return self.end - self.start


S = TypeVar("S", Edge, Stroke)


class SortedEdges:
    """Edges of one direction, in order of where they lie."""

    def __init__(self, edges: Iterable[Edge]) -> None:
        self.all = sorted(edges)
        self._places = [edge.at for edge in self.all]

    def between(self, low: float, high: float) -> list[Edge]:
        return self.all[bisect_left(self._places, low) : bisect_right(self._places, high)]

    def crosses(self, low: float, high: float, along: float) -> bool:
        """Going from `low` to `high` at the place `along`, one meets an edge."""
        return any(edge.start <= along <= edge.end for edge in self.between(low, high))

    def cover(self, low: float, high: float) -> float:
        return covered(self.between(low, high))

    def clipped(self, low: float, high: float, start: float, end: float) -> "SortedEdges":
        return SortedEdges(
            Edge(edge.at, first, last, edge.shade)
            for edge in self.between(low - SNAP, high + SNAP)
            if (last := min(edge.end, end)) - (first := max(edge.start, start)) > SNAP
        )


class Ruling(NamedTuple):
    horizontal: SortedEdges
    vertical: SortedEdges

    def within(self, region: Bounded) -> "Ruling":
        across, down = (region.x0, region.x1), (region.top, region.bottom)
        return Ruling(self.horizontal.clipped(*down, *across), self.vertical.clipped(*across, *down))


def find_ruling(rules: Iterable[Rect], fills: list[Fill]) -> Ruling:
    horizontal: list[Stroke] = []
    vertical: list[Stroke] = []
    for x0, top, x1, bottom in rules:
        # A dot may be a piece of a dotted rule that runs either way.
        if x1 - x0 >= 0.7 * (bottom - top):
            horizontal.append(((top + bottom) / 2, x0, x1))
        if bottom - top >= 0.7 * (x1 - x0):
            vertical.append(((x0 + x1) / 2, top, bottom))
    drawn = SortedEdges(_joined(horizontal))
    shades = [edge for edge in _joined(_color_changes(fills), True) if not _is_ruled(edge, drawn)]
    return Ruling(SortedEdges(drawn.all + shades), SortedEdges(_joined(vertical)))


def covered(edges: list[Edge]) -> float:
    if len(edges) < 2:
        return edges[0].length if edges else 0
    return sum(end - start for start, end in merged_intervals(edge[1:3] for edge in edges))


def in_line(edges: Iterable[S]) -> list[list[S]]:
    """Edges, given in order, grouped by the line that they lie on."""
    groups: list[list[S]] = []
    for edge in edges:
        if groups and edge[0] - groups[-1][0][0] <= SNAP:
            groups[-1].append(edge)
        else:
            groups.append([edge])
    return groups


def _joined(strokes: Iterable[Stroke], shade: bool = False) -> list[Edge]:
    edges = []
    for group in in_line(sorted(strokes)):
        at = (group[0][0] + group[-1][0]) / 2
        for start, end in merged_intervals([stroke[1:] for stroke in group], SNAP):
            if end - start >= SHORTEST_EDGE:
                edges.append(Edge(at, start, end, shade))
    return nlargest(MOST_EDGES, edges, key=lambda edge: edge.length) if len(edges) > MOST_EDGES else edges


def _is_ruled(shade: Edge, rules: SortedEdges) -> bool:
    near = rules.between(shade.at - SNAP, shade.at + SNAP)
    return any(rule.start < shade.start + 2 * SNAP and rule.end > shade.end - 2 * SNAP for rule in near)


def visible_fills(fills: list[Fill]) -> list[Fill]:
    """Word processors shade a cell, and then each line in it again."""
    shown: list[Fill] = []
    for fill in fills[:MOST_FILLS]:
        x0, top, x1, bottom = fill.x0 + 1, fill.top + 1, fill.x1 - 1, fill.bottom - 1
        for under in shown[:-_RECENT_FILLS:-1]:
            if under.top <= top and under.bottom >= bottom and under.x0 <= x0 and under.x1 >= x1:
                ground = under.color
                break
        else:
            ground = WHITE
        if fill.color != ground:
            shown.append(fill)
    return shown


def _color_changes(fills: list[Fill]) -> Iterator[Stroke]:
    sides: dict[int, list[tuple[float, int, float, float]]] = defaultdict(list)
    for fill in fills:
        sides[fill.color] += [(fill.top, 0, fill.x0, fill.x1), (fill.bottom, 1, fill.x0, fill.x1)]
    for of_one_color in sides.values():
        seams: dict[float, tuple[list[tuple[float, float]], ...]] = {}
        at = float("-inf")
        for y, side, x0, x1 in sorted(of_one_color):
            at = y if y - at > SEAM else at
            seams.setdefault(at, ([], []))[side].append((x0, x1))
        for at, (tops, bottoms) in seams.items():
            # Where just one of the two sides is shaded.
            ends = sorted(x for side in (tops, bottoms) for run in merged_intervals(side, SEAM) for x in run)
            yield from ((at, x0, x1) for x0, x1 in zip(ends[::2], ends[1::2], strict=True) if x1 - x0 > SEAM)
