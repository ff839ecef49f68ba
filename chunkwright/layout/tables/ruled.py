"""Tables with a rule around every cell: rules -> edges -> grids -> cells."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

from chunkwright.layout.clusters import cluster
from chunkwright.layout.content import PageContent, Word
from chunkwright.layout.geometry import Rect, height, holds_centre, hull, merged_intervals, width
from chunkwright.layout.lines import Line, find_lines, rows_of
from chunkwright.layout.parts import Part
from chunkwright.layout.text import join_lines
from chunkwright.model.document import Cell, Table

SNAP = 2.5  # points; double rules and mitred corners lie this close

Edges = dict[float, list[tuple[float, float]]]


def find_ruled_tables(lines: list[Line], page: PageContent) -> tuple[list[Part], list[Line]]:
    tables = []
    for rules in cluster(page.rules, SNAP):
        region = hull(rules)
        inside = [line for line in lines if holds_centre(region, line)]
        if inside and (table := _read_grid(rules, inside, page.number)):
            tables.append(table)
            lines = [line for line in lines if not holds_centre(region, line)]
    return tables, lines


def _edges(strokes: list[tuple[float, float, float]], ends: tuple[float, float]) -> Edges:
    places = merged_intervals([(at, at) for at in (*ends, *(stroke[0] for stroke in strokes))], SNAP)
    return {
        (low + high) / 2: merged_intervals([(a, b) for at, a, b in strokes if low <= at <= high], SNAP)
        for low, high in places
    }


def _read_grid(rules: list[Rect], lines: list[Line], page: int) -> Part | None:
    region = hull(rules)
    level = [((r.top + r.bottom) / 2, r.x0, r.x1) for r in rules if width(r) > height(r)]
    upright = [((r.x0 + r.x1) / 2, r.top, r.bottom) for r in rules if width(r) <= height(r)]
    across, down = _edges(level, (region.top, region.bottom)), _edges(upright, (region.x0, region.x1))
    ys, xs = list(across), list(down)
    if len(ys) < 3 or len(xs) < 3:
        return None
    owner: dict[tuple[int, int], tuple[int, int]] = {}
    for row, (top, bottom) in enumerate(pairwise(ys)):
        for column, (x0, x1) in enumerate(pairwise(xs)):
            if column and not any(a <= (top + bottom) / 2 <= b for a, b in down[x0]):
                owner[row, column] = owner[row, column - 1]
            elif row and not any(a <= (x0 + x1) / 2 <= b for a, b in across[top]):
                owner[row, column] = owner[row - 1, column]
            else:
                owner[row, column] = (row, column)
    words: dict[tuple[int, int], list[Word]] = defaultdict(list)
    for line in lines:
        row = bisect_right(ys[1:-1], (line.top + line.bottom) / 2)
        for word in line.words:
            words[owner[row, bisect_right(xs[1:-1], (word.x0 + word.x1) / 2)]].append(word)
    if len({row for row, _ in words}) < 2 or len({column for _, column in words}) < 2:
        return None
    last = {first: slot for slot, first in owner.items()}
    cells = []
    for (row, column), held in sorted(words.items()):
        text = join_lines(line.text for side_by_side in rows_of(find_lines(held)) for line in side_by_side)
        last_row, last_column = last[row, column]
        cells.append(Cell(row, column, text, last_row - row + 1, max(1, last_column - column + 1), page))
    header_rows = max((cell.row_span for cell in cells if cell.row == 0), default=1)
    table = Table(tuple(cells), header_rows)
    return Part(*region, "table", order=lines[0].order, table=table, column_edges=tuple(xs))
