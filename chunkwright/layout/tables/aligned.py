"""Regions of text that is aligned both ways, with or without rules."""

from collections.abc import Iterator
from operator import attrgetter

from chunkwright.layout.geometry import Rect, hull, x_overlap
from chunkwright.layout.lines import Line, rows_of
from chunkwright.layout.tables.amounts import is_figure
from chunkwright.layout.tables.growth import Growth
from chunkwright.layout.tables.pieces import Row, is_justified
from chunkwright.layout.tables.scene import Scene
from chunkwright.model.captions import is_caption

LEAST_ROWS = 2
MOST_SEEDS = 60  # a page with more scattered rows than this is a map or a diagram
SIDE_REACH = 8.0  # ems up and down, in which running text beside a table marks the page's column


def aligned_regions(scene: Scene) -> Iterator[Rect]:
    """Each grows from the fullest row that is left."""
    free = [line for line in scene.lines.items if line not in scene.taken and line not in scene.prose]
    seeds = [
        row for row in rows_of(free) if len(row) > 1 and _could_seed(row, scene) and not is_justified(row)
    ]
    tried: set[Line] = set()
    budget = MOST_SEEDS
    for lines in sorted(seeds, key=_promise, reverse=True):
        if not budget:
            return
        if not (tried.isdisjoint(lines) and scene.taken.isdisjoint(lines)):
            continue
        budget -= 1
        for seed, sides in _within_columns(lines, scene):
            row = scene.cutter.row(seed)
            if len(row) < 2 or is_caption(row[0].text):
                continue
            growth = _grown_from(row, sides, scene)
            if heading := _whole_header(growth.rows[0], scene):
                growth = _grown_from(heading, (0.0, scene.page.width), scene)
            tried.update(scene.free(growth.region))
            if sum(len(row) > 1 for row in growth.rows) >= LEAST_ROWS:
                yield growth.region


def _grown_from(row: Row, sides: tuple[float, float], scene: Scene) -> Growth:
    growth = Growth([row], hull(row), sides, scene)
    growth.grow_down(closed=False)
    growth.grow_up(closed=False)
    return growth


def _whole_header(top: Row, scene: Scene) -> Row | None:
    """The running text beside a table is a column of it, if the header goes on over that text."""
    first = top[0].line
    if len(top) < 2 or not first.style.bold:
        return None
    own = hull(top)
    beside = [
        line
        for line in scene.lines.between(first.top, first.bottom)
        if x_overlap(line, own) < 0 and line not in scene.taken
    ]
    alike = all(
        line.style == first.style and line.size == first.size and abs(line.baseline - first.baseline) < 0.5
        for line in beside
    )
    if not beside or not alike:
        return None
    return sorted([*top, *scene.cutter.row(beside)], key=attrgetter("x0"))


def _could_seed(row: list[Line], scene: Scene) -> bool:
    """Most rows of two are a list's item, or the ends of two paragraphs."""
    return len(row) > 2 or is_figure(row[1].text) or bool(scene.captions)


def _promise(row: list[Line]) -> int:
    return sum(2 if line.words[-1].text[-1].isdigit() else len(line.text) > 1 for line in row)


def _within_columns(row: list[Line], scene: Scene) -> Iterator[tuple[list[Line], tuple[float, float]]]:
    """The row's lines in each of the page's columns, with that column's sides."""
    reach, first = SIDE_REACH * row[0].size, row[0]
    near = scene.lines.between(first.top - reach, first.bottom + reach)
    prose = [line for line in near if line in scene.prose and line not in scene.taken]
    level = [line for line in prose if abs(line.baseline - first.baseline) < 1.5 * line.size]
    # The ragged edge of that column reaches further on other lines.
    level += [
        line
        for line in prose
        if all(x_overlap(line, own) < 0 for own in row)
        and any(abs(line.x0 - other.x0) < 1 for other in level)
    ]
    groups: dict[tuple[float, float], list[Line]] = {}
    for line in row:
        beside = [other for other in level if other.x1 < line.x0 or other.x0 > line.x1]
        if len(beside) == len(level):
            left = max((other.x1 for other in beside if other.x1 < line.x0), default=0.0)
            right = min((other.x0 for other in beside if other.x0 > line.x1), default=scene.page.width)
        else:
            left, right = 0.0, scene.page.width
        groups.setdefault((left, right), []).append(line)
    for (left, right), lines in groups.items():
        margin = 0.5 * lines[0].size
        yield lines, (left + margin, right - margin)
