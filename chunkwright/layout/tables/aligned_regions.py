"""Regions of text that is aligned both ways, with or without rules."""

from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from chunkwright.layout.geometry import Bounded, Rect, hull, x_overlap, y_overlap
from chunkwright.layout.lines import TextLine, rows_of
from chunkwright.layout.tables.pieces import Row, are_in_line, is_justified, is_number
from chunkwright.layout.tables.region_growing import GrowingRegion, are_headings
from chunkwright.layout.tables.search import TableSearch
from chunkwright.layout.text import starts_item
from chunkwright.model.captions import is_caption

LEAST_ROWS = 2
MOST_SEEDS = 60  # a page with more scattered rows than this is a map or a diagram
SIDE_REACH = 8.0  # ems up and down, in which running text beside a table marks the page's column


def aligned_regions(search: TableSearch) -> Iterator[Rect]:
    """Each grows from the fullest row that is left."""
    free = [line for line in search.lines.items if line not in search.taken and line not in search.prose]
    rows = [row for row in rows_of(free) if len(row) > 1 and not is_justified(row)]
    headed = []
    for lines in rows:
        if _heads_prose(lines, search) and search.taken.isdisjoint(lines):
            growing = _grown_from(search.cutter.row(lines), (0.0, search.page.width), search)
            if sum(len(row) > 1 for row in growing.rows) > LEAST_ROWS:
                headed.append(growing.region)
                yield growing.region
    seeds = [row for row, after in pairwise([*rows, []]) if _could_seed(row, after)]
    tried: set[TextLine] = set()
    budget = MOST_SEEDS
    for lines in sorted(seeds, key=_promise, reverse=True):
        if not budget:
            return
        if not (tried.isdisjoint(lines) and search.taken.isdisjoint(lines)):
            continue
        budget -= 1
        for seed, sides in _within_columns(lines, search):
            row = search.cutter.row(seed)
            if len(row) < 2 or is_caption(row[0].text):
                continue
            growing = _grown_from(row, sides, search)
            if heading := _whole_header(growing.rows[0], search):
                growing = _grown_from(heading, (0.0, search.page.width), search)
            tried.update(search.free(growing.region))
            if sum(len(row) > 1 for row in growing.rows) >= LEAST_ROWS and growing.region not in headed:
                yield growing.region


def _grown_from(row: Row, sides: tuple[float, float], search: TableSearch) -> GrowingRegion:
    growing = GrowingRegion([row], hull(row), sides, search)
    growing.grow_down()
    growing.grow_up()
    return growing


def _whole_header(top: Row, search: TableSearch) -> Row | None:
    """The running text beside a table is a column of it, if the header goes on over that text."""
    first = top[0].line
    if len(top) < 2 or not first.style.bold:
        return None
    own = hull(top)
    beside = [
        line
        for line in search.lines.between(first.top, first.bottom)
        if x_overlap(line, own) < 0 and line not in search.taken
    ]
    alike = all(
        line.style == first.style and line.size == first.size and abs(line.baseline - first.baseline) < 0.5
        for line in beside
    )
    if not beside or not alike:
        return None
    return sorted([*top, *search.cutter.row(beside)], key=attrgetter("x0"))


def _heads_prose(row: list[TextLine], search: TableSearch) -> bool:
    """Headings with long cells under them, which from any other row look like a column of the page."""
    if not are_headings(row, search):
        return False
    first = row[0]
    over = search.lines.between(first.top - 1.2 * first.size, first.top)
    if any(x_overlap(line, hull(row)) > 0 for line in over):
        return False
    under = search.lines.between(first.bottom, first.bottom + SIDE_REACH * first.size)
    return any(line in search.prose and are_in_line(line, head) for line in under for head in row)


def _could_seed(row: list[TextLine], after: list[TextLine]) -> bool:
    """Most rows of two are a list's item, or the ends of two paragraphs."""
    if len(row) > 2 or is_number(row[1].text):
        return True
    return (
        len(after) == 2
        and all(x_overlap(upper, lower) > 0 for upper, lower in zip(row, after, strict=True))
        and not (starts_item(row[0].text) or is_number(row[0].text))
    )


def _promise(row: list[TextLine]) -> int:
    return sum(2 if line.words[-1].text[-1].isdigit() else len(line.text) > 1 for line in row)


def _within_columns(
    row: list[TextLine], search: TableSearch
) -> Iterator[tuple[list[TextLine], tuple[float, float]]]:
    """The row's lines in each of the page's columns, with that column's sides."""
    reach, first = SIDE_REACH * row[0].size, row[0]
    near = search.lines.between(first.top - reach, first.bottom + reach)
    prose = [line for line in near if line in search.prose and line not in search.taken]
    horizontal: list[Bounded] = [
        line for line in prose if abs(line.baseline - first.baseline) < 1.5 * line.size
    ]
    # The ragged edge of that column reaches further on other lines.
    horizontal += [
        line
        for line in prose
        if all(x_overlap(line, own) < 0 for own in row)
        and any(abs(line.x0 - other.x0) < 1 for other in horizontal)
    ]
    horizontal += [table for table in search.settled if y_overlap(table, first) > 0]
    groups: dict[tuple[float, float], list[TextLine]] = {}
    for line in row:
        beside = [other for other in horizontal if other.x1 < line.x0 or other.x0 > line.x1]
        if len(beside) == len(horizontal):
            left = max((other.x1 for other in beside if other.x1 < line.x0), default=0.0)
            right = min((other.x0 for other in beside if other.x0 > line.x1), default=search.page.width)
        else:
            left, right = 0.0, search.page.width
        groups.setdefault((left, right), []).append(line)
    for (left, right), lines in groups.items():
        margin = 0.5 * lines[0].size
        yield lines, (left + margin, right - margin)
