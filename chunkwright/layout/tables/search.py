"""What the search for a page's tables knows: its lines, rules and prose, and which lines are taken."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from operator import attrgetter
from statistics import median

from chunkwright.layout.content import PageContent
from chunkwright.layout.furniture.edge_rows import is_page_number
from chunkwright.layout.geometry import Bounded, ByHeight, Rect, grown, width, x_overlap
from chunkwright.layout.lines import TextLine, rows_of
from chunkwright.layout.parts import EDGE
from chunkwright.layout.tables.edges import SNAP, Edge, find_ruling, visible_fills
from chunkwright.layout.tables.pieces import STAGGERED, LineCutter, Row, are_in_line, is_year
from chunkwright.model.captions import TABLE_LABEL, is_unit_line
from chunkwright.model.han import is_cjk

# In ems.
NARROWEST_PROSE = 8.5
USUAL_PROSE = 13.0
LOOSEST_PROSE = 2.3
CAPTION_REACH = 6.0
RUNNING_APART = 2.2  # between baselines
RAGGED = 0.2  # of a line's width
LEAST_NARROW_LINES = 5  # fewer could be a wrapped cell
SHORTEST_TYPED_RULE = 8  # characters
_STOP = re.compile("[，。．；、,;]")
_TYPED = "-=─━"


class TableSearch:
    def __init__(self, lines: list[TextLine], page: PageContent) -> None:
        self.page = page
        typed = {line for line in lines if line.words[0].text[0] in _TYPED and _is_typed_rule(line)}
        self.lines = ByHeight([line for line in lines if line not in typed])
        self.fills = visible_fills(page.fills)
        middles = [((line.top + line.bottom) / 2, line) for line in typed]
        self.ruling = find_ruling([*page.rules, *(Rect(r.x0, y, r.x1, y) for y, r in middles)], self.fills)
        if running := {*self._running_line(0, 1), *self._running_line(page.height, -1)}:
            self.lines = ByHeight(line for line in self.lines.items if line not in running)
        self.cutter = LineCutter(self.ruling.vertical)
        self.taken: set[TextLine] = set()
        self.settled: list[Rect] = []

    def _running_line(self, edge: float, way: int) -> list[TextLine]:
        """The page's header or footer: it stands apart, with a page number that is in no column."""
        rows = self.side_by_side(edge, way, 0, self.page.width)
        row = next(rows, [])
        if len(row) not in (2, 3) or abs(row[0].baseline - edge) > EDGE * self.page.height:
            return []
        numbers = [line for line in row if is_page_number(line) and not is_year(line.text)]
        if len(numbers) != 1 or self.ruling.vertical.crosses(0, self.page.width, row[0].baseline):
            return []
        number, inner = numbers[0], [line for near in islice(rows, 3) for line in near]
        is_apart = all(abs(line.baseline - number.baseline) > RUNNING_APART * number.size for line in inner)
        return row if is_apart and not any(are_in_line(number, line) for line in inner) else []

    def take(self, lines: list[TextLine], region: Rect) -> None:
        self.taken.update(lines)
        self.settled.append(grown(region, SNAP, SNAP))

    def free_rules(self) -> list[Edge]:
        """The horizontal ones that are no part of a table found so far."""
        edges = self.ruling.horizontal.all
        for x0, top, x1, bottom in self.settled:
            edges = [e for e in edges if not (top <= e.at <= bottom and x0 <= e.start and e.end <= x1)]
        return edges

    def free(self, region: Bounded) -> list[TextLine]:
        return [line for line in self.lines.inside(region) if line not in self.taken]

    def rows(self, lines: list[TextLine]) -> list[Row]:
        return [row for row in map(self.cutter.row, rows_of(lines)) if row]

    def is_captioned(self, region: Bounded) -> bool:
        reach = CAPTION_REACH * self.size
        near = self.lines.between(region.top - reach, region.top)
        below = self.lines.between(region.bottom, region.bottom + 2 * reach)
        if self.taken.isdisjoint(below):  # or else it is the next table's
            near += [line for line in below if line.top < region.bottom + reach / 2]
        return any(line in self.captions for line in near if x_overlap(line, region) > -reach)

    def has_context(self, region: Bounded) -> bool:
        """A caption, or a unit line over it or in its corner."""
        over = self.lines.between(region.top - CAPTION_REACH * self.size, region.top + 2 * self.size)
        return self.is_captioned(region) or any(is_unit_line(line.text) for line in over)

    @cached_property
    def captions(self) -> set[TextLine]:
        lines = self.lines.items
        return {line for line in lines if line.words[0].text[0] in "T续附表" and TABLE_LABEL.match(line.text)}

    @cached_property
    def wrapped_captions(self) -> set[TextLine]:
        """The later lines of captions: each flush under a long line, and with nothing else under that."""
        later = set()
        for line in self.captions:
            while width(line) > 2 * USUAL_PROSE * line.size:
                under = self.lines.between(line.bottom, line.bottom + line.size)
                under = [other for other in under if x_overlap(other, line) > 0]
                if len(under) != 1 or abs(under[0].x0 - line.x0) > SNAP or under[0] in later:
                    break
                later.add(line := under[0])
        return later

    def side_by_side(self, y: float, way: int, x0: float, x1: float) -> Iterator[list[TextLine]]:
        """Rows of the lines that reach in between two sides, going down from a height or up from it."""
        lines = self.lines.items
        start = bisect_left(lines, 2 * y, key=lambda line: line.top + line.bottom)
        row: list[TextLine] = []
        for at in range(start, len(lines)) if way > 0 else range(start - 1, -1, -1):
            line = lines[at]
            if row and abs(line.baseline - row[0].baseline) > STAGGERED * min(line.size, row[0].size):
                yield sorted(row, key=attrgetter("x0"))
                row = []
            if line.x1 > x0 and line.x0 < x1:
                row.append(line)
        if row:
            yield sorted(row, key=attrgetter("x0"))

    @cached_property
    def size(self) -> float:
        return median([line.size for line in self.lines.items])

    @cached_property
    def prose(self) -> set[TextLine]:
        """Lines of running text: long, of one length, and reading on from one to the next."""
        runs: list[list[TextLine]] = []
        open_runs: dict[int, list[TextLine]] = defaultdict(list)
        for line in self.lines.items:
            if line.x1 - line.x0 < NARROWEST_PROSE * line.size or ends_in_leader(line):
                continue
            place = int(line.x0 / line.size / 2)
            for near in (place, place + 1, place - 1):
                if (run := open_runs[near]) and _follows(line, run[-1]):
                    break
            else:
                runs.append(run := [])
            run.append(line)
            open_runs[place] = run
        return {line for run in runs if run[1:] and _reads_on(run) for line in run}

    @cached_property
    def curves(self) -> ByHeight[Rect]:
        return ByHeight(self.page.curves)


def _is_typed_rule(line: TextLine) -> bool:
    text = "".join(word.text for word in line.words)
    return len(text) >= SHORTEST_TYPED_RULE and not text.strip(_TYPED)


def ends_in_leader(line: TextLine) -> bool:
    """With or without the number that it leads to."""
    words = line.words[-3:]
    return words[-1].text[-1] in ".0123456789" and "".join([word.text for word in words]).rstrip(
        "0123456789"
    ).endswith("..")


def _follows(line: TextLine, last: TextLine) -> bool:
    is_next = 0 < line.baseline - last.baseline < LOOSEST_PROSE * line.size
    return is_next and abs(line.x1 - last.x1) < max(RAGGED * (line.x1 - line.x0), 3 * line.size)


def _reads_on(run: list[TextLine]) -> bool:
    first, *rest = run
    if len(run) < LEAST_NARROW_LINES and first.x1 - first.x0 < USUAL_PROSE * first.size:
        return False
    if any(line.words[0].text[0].islower() for line in rest):
        return True
    # Names may be of one length too, but have no stops.
    justified = any(is_cjk(line.words[0].text[0]) and abs(line.x1 - first.x1) < line.size for line in rest)
    return justified and any(_STOP.search(line.text) for line in run)
